#include "tools/bnnbench/rungs.hpp"

#include <algorithm>
#include <set>

#include "lib/base/random.hpp"
#include "lib/compile/compile.hpp"

namespace bnn {

Rungs::Rungs(QuerySeries series) : series_(std::move(series)) {
  for (std::size_t query = 0; query < series_.size(); ++query) rungs_.push_back({query});
}

Rungs::Rungs(QuerySeries radii, std::uint64_t seed) : series_(std::move(radii)) {
  Random random(0, seed);
  std::set<int> seen;
  for (std::size_t query = 0; query < series_.size(); ++query) {
    const BenchQuery loaded = series_[query]();
    series_[query] = [loaded] { return BenchQuery(loaded); };
    const std::size_t before = order_.size();
    const Circuit circuit = compile(loaded.loaded.query);
    for (const Choice& choice : circuit.legend.choices) {
      if (!choice.is_flip() && seen.insert(choice.input).second) order_.push_back(choice.input);
    }
    random.shuffle(std::span(order_).subspan(before));
    // Past a few dozen inputs, one more makes little difference.
    for (std::size_t inputs = before + 1; inputs < order_.size(); inputs += 1 + inputs / 24)
      rungs_.push_back({query, inputs});
    rungs_.push_back({query});
  }
}

BenchQuery Rungs::at(int position) const {
  const Rung rung = rungs_[position];
  BenchQuery bench = series_[rung.query]();
  Query& query = bench.loaded.query;
  if (rung.inputs > 0) query.mask.assign(query.model->graph.input_count, false);
  for (std::size_t i = 0; i < rung.inputs; ++i) query.mask[order_[i]] = true;
  return bench;
}

void Rungs::reverse() { std::ranges::reverse(rungs_); }

}  // namespace bnn
