#include "lib/proof/produce/enumeration_proof.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>
#include <future>
#include <limits>
#include <unordered_map>

#include "lib/base/control.hpp"
#include "lib/proof/produce/stage_simulator.hpp"

namespace bnn::proof {
namespace {

// Past this, the planning itself would take too much memory.
constexpr std::size_t kMostCases = std::size_t{1} << 22;
constexpr std::size_t kLeastClausesForThreads = 10'000;

using CubeNumbers = std::unordered_map<Cube, std::int32_t, Cube::Hash>;

// Simulates the patterns batch by batch. work(simulator, first pattern) runs on any thread, and
// take(its result, first pattern) on this one, in order, until it returns false.
template <typename Work, typename Take>
void in_batches(const Stage& stage, std::span<const Cube> patterns, int threads, Work work,
                Take take) {
  const bool parallel = threads > 1 && stage.definitions.size() >= kLeastClausesForThreads;
  const std::size_t batches = (patterns.size() + kLanes - 1) / kLanes;
  const std::size_t window = std::min<std::size_t>(parallel ? threads + 1 : 1, batches);
  std::deque<StageSimulator> simulators;
  while (simulators.size() < window) simulators.emplace_back(stage);
  const auto simulate = [&](std::size_t batch) {
    StageSimulator& simulator = simulators[batch % window];
    const std::span<const Cube> rest = patterns.subspan(batch * kLanes);
    simulator.run(rest.first(std::min<std::size_t>(kLanes, rest.size())));
    return work(simulator, batch * kLanes);
  };
  std::deque<std::future<decltype(simulate(0))>> running;
  for (std::size_t batch = 0; batch < batches; ++batch, running.pop_front()) {
    while (running.size() < std::min(window, batches - batch)) {
      running.push_back(std::async(parallel ? std::launch::async : std::launch::deferred, simulate,
                                   batch + running.size()));
    }
    throw_if_stopped();
    if (!take(running.front().get(), batch * kLanes)) return;
  }
}

int varint_bytes(std::int64_t number) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(number)) + 7) / 7;
}

// The mean size of a pattern's lemma, from a sample, if all outputs turn out to be needed.
double bytes_per_pattern(const Stage& stage, std::span<const Cube> patterns, ClauseId last_id) {
  if (patterns.empty()) return 0;
  std::vector<Cube> sample;
  const std::size_t count = std::min<std::size_t>(kLanes, patterns.size());
  while (sample.size() < count) sample.push_back(patterns[sample.size() * patterns.size() / count]);
  StageSimulator simulator(stage);
  simulator.run(sample);
  const std::vector<std::optional<Cube>> outputs = simulator.outputs();
  std::vector<StageSimulator::Goal> goals(count);
  for (std::size_t lane = 0; lane < count; ++lane) {
    goals[lane] = {outputs[lane] ? &*outputs[lane] : nullptr, last_id};
  }
  double bytes = 0;
  for (const StageSimulator::Explanation& explanation : simulator.explain(goals)) {
    bytes += 3 + 2 * varint_bytes(last_id);
    for (const ClauseId hint : explanation.hints) bytes += varint_bytes(hint);
    for (const Lit lit : explanation.inputs.negation(stage.inputs)) {
      bytes += varint_bytes(lit.var().number);
    }
  }
  return bytes / static_cast<double>(count);
}

}  // namespace

EnumerationProof::EnumerationProof(const Circuit& circuit, const EncodedCircuit& formula,
                                   double most_bytes, int threads)
    : circuit_(circuit),
      formula_(formula),
      threads_(threads),
      stages_(cut_into_stages(formula, circuit.variable_count)),
      split_(circuit, stages_.front()) {
  within_reach_ = plan(most_bytes);
}

// The first stage's share of the proof alone shows how many cases are too many.
std::optional<std::vector<Cube>> EnumerationProof::list_cases(double most_bytes) {
  CaseSplit::Cases cases = split_.list(kLanes);
  if (!cases.complete) {
    const double bytes_each = bytes_per_pattern(stages_.front(), cases.cubes, formula_.last_id());
    const double most_cases =
        std::min<double>(kMostCases, 2 * most_bytes / std::max(bytes_each, 1.0));
    const double count = split_.count().value_or(0);
    bytes_ = bytes_each * count;
    if (count <= most_cases) cases = split_.list(static_cast<std::size_t>(most_cases));
  }
  if (!cases.complete) return std::nullopt;
  return std::move(cases.cubes);
}

bool EnumerationProof::plan(double most_bytes) {
  std::optional<std::vector<Cube>> cubes = list_cases(most_bytes);
  if (!cubes) return false;
  // Each case takes about one step of the resolution at the end.
  bytes_ = static_cast<double>(cubes->size()) * (20 + 0.5 * free_variables());
  double lemmas = formula_.last_id() + static_cast<double>(cubes->size());
  for (std::size_t stage = 0; stage < stages_.size() && !cubes->empty(); ++stage) {
    bytes_before_.push_back(bytes_);
    bytes_ += static_cast<double>(cubes->size()) *
              bytes_per_pattern(stages_[stage], *cubes, formula_.last_id());
    lemmas += static_cast<double>(cubes->size());
    if (bytes_ > most_bytes || lemmas > std::numeric_limits<ClauseId>::max()) return false;
    patterns_.push_back({std::move(*cubes)});
    cubes = advance(stage);
  }
  if (!cubes->empty()) fail("the formula is satisfiable, so it has no proof");
  bytes_before_.push_back(bytes_);
  return true;
}

// The distinct patterns that this stage's patterns turn into.
std::vector<Cube> EnumerationProof::advance(std::size_t stage) {
  Patterns& patterns = patterns_[stage];
  std::vector<Cube> distinct;
  CubeNumbers numbers;
  const auto take = [&](const std::vector<std::optional<Cube>>& outputs, std::size_t) {
    for (const std::optional<Cube>& cube : outputs) {
      patterns.next.push_back(cube ? numbers.try_emplace(*cube, distinct.size()).first->second
                                   : -1);
      if (patterns.next.back() == std::ssize(distinct)) distinct.push_back(*cube);
    }
    return true;
  };
  const auto work = [](StageSimulator& simulator, std::size_t) { return simulator.outputs(); };
  in_batches(stages_[stage], patterns.cubes, threads_, work, take);
  return distinct;
}

// Nothing once a lemma is the empty clause.
std::optional<EnumerationProof::Lemmas> EnumerationProof::write_stage(std::size_t stage,
                                                                      const Lemmas& later,
                                                                      ClauseId& last_id,
                                                                      LratSink& sink) const {
  const Patterns& patterns = patterns_[stage];
  const auto work = [&](StageSimulator& simulator, std::size_t first) {
    std::vector<StageSimulator::Goal> goals(
        std::min<std::size_t>(kLanes, patterns.next.size() - first));
    for (std::size_t lane = 0; lane < goals.size(); ++lane) {
      if (patterns.next[first + lane] < 0) continue;
      const Lemma& lemma = later.distinct[later.of_pattern[patterns.next[first + lane]]];
      goals[lane] = {&lemma.cube, lemma.id};
    }
    return simulator.explain(goals);
  };
  Lemmas lemmas;
  CubeNumbers numbers;
  bool refuted = false;
  const auto take = [&](const std::vector<StageSimulator::Explanation>& batch, std::size_t first) {
    const double share = static_cast<double>(first) / static_cast<double>(patterns.cubes.size());
    report_progress(1 - std::lerp(bytes_before_[stage + 1], bytes_before_[stage], share) / bytes_);
    for (const StageSimulator::Explanation& explanation : batch) {
      const auto [entry, is_new] = numbers.try_emplace(explanation.inputs, lemmas.distinct.size());
      lemmas.of_pattern.push_back(entry->second);
      if (!is_new) continue;
      lemmas.distinct.push_back({++last_id, explanation.inputs});
      const std::vector<Lit> clause = explanation.inputs.negation(stages_[stage].inputs);
      sink.derive(last_id, to_dimacs(clause), explanation.hints);
      refuted = clause.empty();
      if (refuted) break;
    }
    return !refuted;
  };
  in_batches(stages_[stage], patterns.cubes, threads_, work, take);
  if (refuted) return std::nullopt;
  return lemmas;
}

// The clauses on the free variables, and the budget with all that defines it.
void EnumerationProof::add_budget_clauses(ClauseList& clauses) const {
  std::vector<bool> needed(formula_.variables + 1);
  for (const Var var : stages_.front().inputs) needed[var.number] = true;
  needed[circuit_.budget->holds.var().number] = true;
  const auto is_needed = [&](Lit lit) { return needed[lit.var().number]; };
  for (std::size_t index = formula_.definitions.size(); index-- > 0;) {
    const std::span<const Lit> clause = formula_.definitions[index];
    if (!is_needed(clause.front())) continue;
    for (const Lit lit : clause) needed[lit.var().number] = true;
  }
  for (const ClauseList* list : {&formula_.definitions, &formula_.assertions}) {
    for (std::size_t index = 0; index < list->size(); ++index) {
      const std::span<const Lit> clause = (*list)[index];
      if (std::all_of(clause.begin(), clause.end(), is_needed))
        clauses.add(list->id(index), clause);
    }
  }
}

std::optional<EnumerationProof::Rest> EnumerationProof::write(LratSink& sink) const {
  invariant(within_reach_);
  ClauseId last_id = formula_.last_id();
  Lemmas later;
  for (std::size_t stage = patterns_.size(); stage-- > 0;) {
    std::optional<Lemmas> lemmas = write_stage(stage, later, last_id, sink);
    if (!lemmas) return std::nullopt;
    std::vector<ClauseId> spent;
    for (const Lemma& lemma : later.distinct) spent.push_back(lemma.id);
    sink.erase(spent);
    later = std::move(*lemmas);
  }
  const auto lemma_of = [&](std::size_t index) -> const Lemma& {
    return later.distinct[later.of_pattern[index]];
  };
  const auto cases = patterns_.empty() ? std::span<const Cube>() : patterns_.front().cubes;
  std::optional<ClauseList> clauses = split_.resolve(cases, lemma_of, last_id, sink);
  if (!clauses) return std::nullopt;
  // Lemmas that are original clauses come with the budget's.
  Rest rest{{}, last_id};
  add_budget_clauses(rest.clauses);
  for (std::size_t index = 0; index < clauses->size(); ++index) {
    if (clauses->id(index) > formula_.last_id())
      rest.clauses.add(clauses->id(index), (*clauses)[index]);
  }
  return rest;
}

}  // namespace bnn::proof
