#include "lib/search/count/cut_count.hpp"

#include "lib/query/region.hpp"
#include "lib/search/count/witness_tally.hpp"

namespace bnn::search {

CutCount::CutCount(const Query& query, Readings readings) {
  // Where no budget ties the inputs together, a pattern stands for a box of them.
  const bool by_cells = counts_by_cells(query) && (!query.budget || query.norm == Norm::Infinity);
  Query counted = query;
  if (by_cells) counted.count = Count::Patterns;
  const auto circuit = std::make_shared<const Circuit>(compile(counted, {.readings = readings}));
  search_.emplace(circuit, by_cells ? Weighing::ByCellSize : Weighing::Once);
  if (!by_cells) return;
  std::vector<bool> is_choice(query.model->graph.input_count);
  for (const Choice& choice : circuit->legend.choices) is_choice[choice.input] = true;
  for (int input = 0; input < is_choice.size(); ++input) {
    if (!is_choice[input]) factor_ *= reach_of(query, input).size();
  }
}

std::optional<std::string> CutCount::advance(Effort effort, int threads) {
  if (!search_) return std::nullopt;
  const Finding finding = search_->advance(effort, threads);
  progress_ = finding.progress;
  if (finding.kind == Finding::Kind::Refuted) return BigCount(search_->count() * factor_).str();
  if (finding.kind == Finding::Kind::GaveUp) {
    note_ = finding.note;
    search_.reset();
  }
  return std::nullopt;
}

}  // namespace bnn::search
