#include "lib/proof/produce/stage_simulator.hpp"

#include <algorithm>
#include <bit>

#include "lib/base/error.hpp"

namespace bnn::proof {
namespace {

template <typename Visit>
void for_each_lane(Lanes lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

Lanes first_lanes(std::size_t count) {
  return count == kLanes ? ~Lanes{0} : (Lanes{1} << count) - 1;
}

// Sets the cube's literals in one lane; its variable i is variables[i].
void scatter(const Cube& cube, std::span<const Var> variables, int lane,
             std::vector<Lanes>& words) {
  for (Var var; var.number < std::ssize(variables); ++var.number) {
    const Lit lit(variables[var.number]);
    words[lit.code()] |= Lanes{cube.has(Lit(var))} << lane;
    words[(~lit).code()] |= Lanes{cube.has(~Lit(var))} << lane;
  }
}

}  // namespace

StageSimulator::StageSimulator(const Stage& stage)
    : stage_(stage),
      fired_(stage.definitions.size()),
      failed_(stage.assertions.size()),
      hints_per_lane_((stage.variables + 1) | 16),  // lanes on different cache sets
      hints_(std::make_unique_for_overwrite<ClauseId[]>(kLanes * hints_per_lane_)) {
  for (Var var; var.number < std::ssize(stage.inputs); ++var.number) inputs_.push_back(var);
}

Lanes StageSimulator::others_false(std::span<const Lit> literals, Lanes lanes) const {
  for (const Lit lit : literals) lanes &= holds_[(~lit).code()];
  return lanes;
}

void StageSimulator::run(std::span<const Cube> patterns) {
  count_ = patterns.size();
  holds_.assign(2 * static_cast<std::size_t>(stage_.variables), 0);
  for (int lane = 0; lane < count_; ++lane) scatter(patterns[lane], inputs_, lane, holds_);
  for (std::size_t index = 0; index < fired_.size(); ++index) {
    const std::span<const Lit> clause = stage_.definitions[index];
    const Lit head = clause.front();
    fired_[index] =
        others_false(clause.subspan(1), ~(holds_[head.code()] | holds_[(~head).code()]));
    holds_[head.code()] |= fired_[index];
  }
  open_ = first_lanes(count_);
  for (std::size_t index = 0; index < failed_.size(); ++index) {
    failed_[index] = others_false(stage_.assertions[index], open_);
    open_ &= ~failed_[index];
  }
}

std::vector<Cube> StageSimulator::gather(const std::vector<Lanes>& words,
                                         std::span<const Var> variables) const {
  std::vector<Cube> cubes(count_, Cube(variables.size()));
  for (Var var; var.number < std::ssize(variables); ++var.number) {
    for (const bool negated : {false, true}) {
      const Lanes lanes = words[(Lit(variables[var.number]) ^ negated).code()];
      for_each_lane(lanes & first_lanes(count_),
                    [&](int lane) { cubes[lane].toggle(Lit(var) ^ negated); });
    }
  }
  return cubes;
}

std::vector<std::optional<Cube>> StageSimulator::outputs() const {
  std::vector<Cube> cubes = gather(holds_, stage_.outputs);
  std::vector<std::optional<Cube>> result(count_);
  for_each_lane(open_, [&](int lane) { result[lane] = std::move(cubes[lane]); });
  return result;
}

void StageSimulator::need(std::span<const Lit> false_literals, Lanes lanes, ClauseId id) {
  for (const Lit lit : false_literals) needed_[(~lit).code()] |= lanes;
  for_each_lane(lanes, [&](int lane) { *--first_hint_[lane] = id; });
}

std::vector<StageSimulator::Explanation> StageSimulator::explain(std::span<const Goal> goals) {
  invariant(goals.size() == count_);
  const auto end_of = [&](int lane) { return hints_.get() + (lane + 1) * hints_per_lane_; };
  for (int lane = 0; lane < kLanes; ++lane) first_hint_[lane] = end_of(lane);
  needed_.assign(holds_.size(), 0);
  for_each_lane(open_, [&](int lane) {
    scatter(*goals[lane].outputs, stage_.outputs, lane, needed_);
    *--first_hint_[lane] = goals[lane].then;
  });
  for (std::size_t index = 0; index < failed_.size(); ++index) {
    need(stage_.assertions[index], failed_[index], stage_.assertions.id(index));
  }
  for (std::size_t index = fired_.size(); index-- > 0;) {
    const std::span<const Lit> clause = stage_.definitions[index];
    const Lanes lanes = fired_[index] & needed_[clause.front().code()];
    if (lanes != 0) need(clause.subspan(1), lanes, stage_.definitions.id(index));
  }
  std::vector<Explanation> explanations;
  for (Cube& cube : gather(needed_, inputs_)) {
    const int lane = static_cast<int>(explanations.size());
    explanations.push_back({std::move(cube), {first_hint_[lane], end_of(lane)}});
  }
  return explanations;
}

}  // namespace bnn::proof
