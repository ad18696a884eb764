#include "tools/bnnbench/assessment.hpp"

#include <bit>
#include <cmath>
#include <set>

#include "lib/base/control.hpp"
#include "lib/base/error.hpp"
#include "lib/compile/compile.hpp"
#include "lib/region/space.hpp"
#include "lib/search/attempt.hpp"
#include "lib/search/count/estimate.hpp"

namespace bnn {

namespace {

std::int64_t free_bits(const Legend& legend) {
  std::int64_t bits = 0;
  for (const Choice& choice : legend.choices)
    bits += static_cast<int>(std::bit_width<std::uint64_t>(choice.state_count() - 1));
  return bits;
}

// In bits: the region itself, or the open neurons of the narrowest layer of each copy.
std::int64_t narrowest_cut(const Legend& legend, const Space& space) {
  std::map<int, std::map<int, std::set<Var>>> open;
  for (const NeuronLabel& label : legend.neurons)
    open[label.copy][label.layer].insert(label.lit.var());
  std::set<Var> cut;
  for (const auto& [copy, layers] : open) {
    const auto narrowest =
        std::ranges::min_element(layers, {}, [](const auto& layer) { return layer.second.size(); });
    cut.insert(narrowest->second.begin(), narrowest->second.end());
  }
  std::int64_t bits = free_bits(legend);
  if (!cut.empty()) bits = std::min(bits, std::ssize(cut));
  constexpr double kLargestCounted = 1e30;
  const double points = point_count(space);
  return points < kLargestCounted ? std::min<std::int64_t>(bits, std::ceil(std::log2(points)))
                                  : bits;
}

// From uniform samples of the region's patterns. The effort is counted, so the cell is the same on
// every machine.
std::string witness_density(const Space& space) {
  constexpr std::int64_t kEnoughHits = 100, kFewHits = 10, kEnoughSamples = 1 << 22;
  // Past the usual effort it goes on only if that would show under one witness in a million.
  constexpr search::Effort kUsual = 512 * search::kMillisecond, kMost = 16 * kUsual;
  const SolveOptions endless{.count_error = 1e-6};
  search::Estimator sampler(space, endless);
  for (search::Effort effort = search::kFirstSlice;
       sampler.hits() < kEnoughHits && sampler.samples() < kEnoughSamples && !stopped();
       effort *= 2) {
    if (effort > kUsual && sampler.samples() * (kMost / effort) < kEnoughSamples) break;
    sampler.advance(effort);
  }
  const auto hits = static_cast<double>(sampler.hits());
  const auto samples = static_cast<double>(std::max<std::int64_t>(sampler.samples(), 1));
  if (hits >= kFewHits) return fmt::format("{:.2g}", hits / samples);
  // Past the upper end of Poisson's 95% interval, with room for the rounding of the text.
  return fmt::format("<{:.2g}", std::min(1.05 * (hits + 2 * std::sqrt(hits) + 3) / samples, 1.0));
}

std::shared_ptr<const Space> pattern_space(Query query) {
  query.minimize = false;
  query.count = Count::No;
  return make_space(std::make_shared<Circuit>(compile(query, {.budget_gates = false})));
}

bool is_complete(const Query& query, const Answer& answer) {
  if (answer.verdict != Verdict::Sat) return answer.verdict != Verdict::Unknown;
  return !query.minimize &&
         (query.count == Count::No || (answer.tally && answer.tally->is_exact()));
}

}  // namespace

Assessment assess(const BenchQuery& query, const Circuit& circuit, double seconds, int threads) {
  Answer found;
  std::string time;
  if (seconds > 0) {
    const auto start = Control::Clock::now();
    const Control control({.seconds = seconds});
    found = solve(query.loaded.query, {.threads = threads});
    const double taken = std::chrono::duration<double>(Control::Clock::now() - start).count();
    time = is_complete(query.loaded.query, found) ? fmt::format("{:.3f}", taken)
           : stopped()                            ? fmt::format(">{}", seconds)
                                                  : "";
  }
  Assessment assessment{query.known.value_or(found)};
  Row& cells = assessment.cells = answer_cells(assessment.answer);
  invariant(contradiction(cells, found).empty());
  const std::shared_ptr<const Space> space = pattern_space(query.loaded.query);
  cells.insert({{"bnnsolve_seconds", time},
                {"free_bits", std::to_string(free_bits(circuit.legend))},
                {"narrowest_cut", std::to_string(narrowest_cut(circuit.legend, *space))}});
  if (assessment.answer.verdict == Verdict::Unsat) {
    cells["witness_density"] = "0";
  } else if (seconds > 0) {
    cells["witness_density"] = witness_density(*space);
  }
  throw_if_stopped();
  return assessment;
}

Row answer_cells(const Answer& answer) {
  Row row = {{"answer", std::string(name_of(answer.verdict))}};
  if (answer.verdict == Verdict::Unknown) return row;
  row["established_by"] = answer.source + (answer.witness ? ", witness replayed" : "");
  if (answer.verdict == Verdict::Optimum && answer.replay.cost)
    row["cost"] = std::to_string(*answer.replay.cost);
  if (answer.tally && answer.tally->is_exact()) row["count"] = answer.tally->low;
  return row;
}

std::string contradiction(const Row& instance, const Answer& answer) {
  const std::string& known = cell(instance, "answer");
  if (answer.verdict == Verdict::Unknown || known == "unknown" || known.empty()) return "";
  if ((answer.verdict == Verdict::Unsat) != (known == "unsat")) {
    return "the manifest's answer is " + known;
  }
  const std::string &cost = cell(instance, "cost"), &count = cell(instance, "count");
  if (!cost.empty() && answer.replay.cost) {
    const double excess = static_cast<double>(*answer.replay.cost) - cell_value(instance, "cost");
    if (excess < 0 || (excess > 0 && answer.verdict == Verdict::Optimum)) {
      return "the manifest's optimum is " + cost;
    }
  }
  if (!count.empty() && answer.tally && answer.tally->is_exact() && answer.tally->low != count) {
    return "the manifest's count is " + count;
  }
  return "";
}

}  // namespace bnn
