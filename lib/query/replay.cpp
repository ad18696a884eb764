// The properties once more, without gates: the judge of every witness.
#include <algorithm>
#include <set>

#include "lib/base/error.hpp"
#include "lib/network/binary_weights.hpp"
#include "lib/query/logit_judge.hpp"
#include "lib/query/output_comparison.hpp"
#include "lib/query/region.hpp"
#include "lib/query/witness.hpp"

namespace bnn {
namespace {

Inference infer(const Model& model, const Point& point) {
  return run(model.graph, model.domain.to_floats(point));
}

// In multiplications: what trying neurons in doubt both ways may cost, about a tenth of a second.
constexpr std::int64_t kBranchingEffort = 1'000'000'000;

LogitRanges as_ranges(const std::vector<float>& logits) {
  LogitRanges ranges;
  ranges.reserve(logits.size());
  for (const float logit : logits) ranges.push_back({logit, logit});
  return ranges;
}

std::string range_fault(const Query& query, const Witness& witness) {
  if (witness.points.size() != (has_pairs(query) ? 2 : 1))
    return "it has the wrong number of points";
  for (const Point& point : witness.points) {
    if (point.size() != query.model->graph.input_count) return "it has the wrong number of inputs";
    for (int input = 0; input < point.size(); ++input) {
      if (!reach_of(query, input).contains(point[input])) {
        return fmt::format("input {} is {}, outside the query's region", input, point[input]);
      }
    }
  }
  return {};
}

std::string pair_fault(const Query& query, const Point& first, const Point& second) {
  const InputDomain& domain = query.model->domain;
  for (int input = 0; input < first.size(); ++input) {
    const InputOrder order = query.limits.order(input);
    const std::int64_t change = second[input] - first[input];
    if (change * order.sign < (order.strict ? 1 : 0))
      return fmt::format("input {} is out of order", input);
    if (change == 0) continue;
    if (std::abs(change) > query.limits.radius(input) && !query.traits().asserted)
      return fmt::format("input {} differs by too much", input);
    if (!may_change(query, input)) return fmt::format("input {} may not differ", input);
    if (!query.traits().asserted) continue;
    const double gap =
        double{domain.to_float(input, first[input])} - domain.to_float(input, second[input]);
    if (std::abs(gap) > query.assertions.spread[input]) {
      return fmt::format("input {} differs by too much", input);
    }
  }
  return {};
}

std::string group_fault(const Limits& limits, const Witness& witness) {
  for (const auto& [name, inputs] : limits.groups) {
    for (const Point& point : witness.points) {
      if (std::ranges::count_if(inputs, [&](int input) { return point[input] == 1; }) != 1)
        return fmt::format("the group {} is not one-hot", name);
    }
  }
  return {};
}

bool fits_patch(const Patch& patch, const Point& before, const Point& after) {
  std::set<int> rows, columns;
  for (std::size_t input = 0; input < before.size(); ++input) {
    if (before[input] == after[input]) continue;
    rows.insert(patch.rows[input]);
    columns.insert(patch.columns[input]);
  }
  return rows.empty() || (*rows.rbegin() - *rows.begin() < patch.height &&
                          *columns.rbegin() - *columns.begin() < patch.width);
}

std::string flip_fault(const Query& query, const std::vector<std::int32_t>& flips) {
  if (flips.size() > query.limits.weight_flips)
    return fmt::format("it flips {} weights", flips.size());
  if (flips.empty() || std::ranges::includes(binary_weights(query.model->network), flips))
    return {};
  return "it flips what is no binary weight";
}

std::string region_fault(const Query& query, const Witness& witness, Replay& result) {
  if (std::string fault = flip_fault(query, witness.flips); !fault.empty()) return fault;
  if (std::string fault = range_fault(query, witness); !fault.empty()) return fault;
  if (std::string fault = group_fault(query.limits, witness); !fault.empty()) return fault;
  const Point& last = witness.points.back();
  if (has_distance(query)) {
    result.before = witness.points.front();
    for (int input = 0; input < last.size() && !has_pairs(query); ++input) {
      result.before[input] = origin_of(query, input);
    }
    result.after = last;
    result.cost = cost_between(query.norm, result.before, last);
    if (query.budget && *result.cost > *query.budget) {
      return fmt::format("it costs {}, over the budget of {}", *result.cost, *query.budget);
    }
  }
  if (query.limits.patch && !fits_patch(*query.limits.patch, result.before, last))
    return "its changes do not fit in one patch";
  for (const Point& point : query.excluded) {
    if (cost_between(query.norm, point, last) <= query.exclusion_cost) return "it is excluded";
  }
  return has_pairs(query) ? pair_fault(query, witness.points.front(), last) : "";
}

// One statement about one or two evaluations of a network.
class Trial {
 public:
  using Test = std::function<Holds(LogitJudge&, LogitJudge::Pair)>;

  explicit Trial(Ties ties) : judge_(ties) {}

  void add(const Model& model, const Point& point) {
    inferences.push_back(infer(model, point));
    classes.push_back(top_class(inferences.back().logits, model.graph.head));
    floats.push_back(as_ranges(inferences.back().logits));
    readings_.emplace_back(model.network, point);
  }

  Holds in_every_reading(const Test& test, std::int64_t effort = kBranchingEffort) {
    PointReadings &first = readings_.front(), &second = readings_.back();
    const Holds at_once = test(judge_, {&first.logits(), &second.logits()});
    if (at_once != Holds::Maybe) return at_once;
    if (test(judge_, {&floats.front(), &floats.back()}) == Holds::Never) return Holds::Maybe;
    const bool always = first.all_pass(
        [&](const LogitRanges& one) {
          if (&first == &second) return test(judge_, {&one, &one}) == Holds::Always;
          return second.all_pass(
              [&](const LogitRanges& two) {
                return test(judge_, {&one, &two}) == Holds::Always;
              },
              effort);
        },
        effort);
    return always ? Holds::Always : Holds::Maybe;
  }

  // The same, and the interpreter, which shares no arithmetic with the bounds, must not object.
  Holds judge(const Test& test, std::int64_t effort = kBranchingEffort) {
    const Holds holds = in_every_reading(test, effort);
    invariant(holds != Holds::Always ||
              test(judge_, {&floats.front(), &floats.back()}) != Holds::Never);
    return holds;
  }

  std::string doubt() const {
    for (const PointReadings& readings : readings_) {
      if (!readings.doubt().empty()) return readings.doubt();
    }
    return judge_.doubt();
  }

  // The class to show for the last point: under a tie, one that makes the witness.
  ClassIndex shown_class(const Query& query, std::optional<ClassIndex> from) {
    const Model& model = model_of(query, static_cast<int>(floats.size()) - 1);
    for (ClassIndex chosen; query.ties == Ties::Violate && chosen.value < model.class_count();
         ++chosen.value) {
      const bool is_wanted = chosen != from && chosen == query.target.value_or(chosen);
      if (is_wanted && judge_.is(model, floats.back(), chosen) == Holds::Always) return chosen;
    }
    return classes.back();
  }

  void note_outputs(Replay& result) const {
    for (const Inference& inference : inferences) result.outputs.push_back(inference.outputs);
  }

  std::vector<Inference> inferences;
  std::vector<ClassIndex> classes;  // the interpreter's
  std::vector<LogitRanges> floats;

 private:
  LogitJudge judge_;
  std::vector<PointReadings> readings_;
};

void take(Holds holds, std::string doubt, std::string fault, Replay& result) {
  if (holds != Holds::Always) result.fault = std::move(fault);
  if (holds == Holds::Maybe) result.doubt = std::move(doubt);
}

// Whether the point gets the target, or else any class but the label. It notes the class.
Holds replay_move(const Query& query, const Model& model, const Point& point, int image,
                  std::string& doubt, Replay& result) {
  const std::optional<ClassIndex> label =
      query.labels.empty() ? std::nullopt : std::optional(query.labels[image]);
  Trial trial(query.ties);
  trial.add(model, point);
  if (!query.traits().perturbs) trial.note_outputs(result);
  const auto moves_from = [&](std::optional<ClassIndex> from) {
    return trial.judge([&](LogitJudge& judge, LogitJudge::Pair logits) {
      return judge.moves(*query.model, *logits[0], from, query.target);
    });
  };
  const Holds holds = moves_from(label);
  result.classes.push_back(trial.shown_class(query, label));
  if (holds == Holds::Maybe) doubt = trial.doubt();
  const auto rivals = query.rival_labels.find(image);
  if (holds != Holds::Always || rivals == query.rival_labels.end()) return holds;
  for (const ClassIndex rival : rivals->second) {
    if (moves_from(rival) == Holds::Always) continue;
    doubt = predict(*query.model, query.images[image]).doubt + ", for the image itself";
    return Holds::Maybe;
  }
  return holds;
}

void replay_class(const Query& query, const Witness& witness, Replay& result) {
  std::optional<Model> flipped;
  if (!witness.flips.empty()) flipped = with_flipped_weights(*query.model, witness.flips);
  result.classes = query.labels;
  std::string doubt;
  const Holds holds = replay_move(query, flipped ? *flipped : *query.model, witness.points.front(),
                                  0, doubt, result);
  take(holds, doubt, fmt::format("the network gives class {}", result.classes.back().value),
       result);
}

void replay_universal(const Query& query, const Point& perturbation, Replay& result) {
  std::string doubt;
  std::vector<Holds> fooled;
  for (int index = 0; index < query.images.size(); ++index) {
    const Point point = perturbed(query.model->domain, query.images[index], perturbation);
    fooled.push_back(replay_move(query, *query.model, point, index, doubt, result));
  }
  result.fooled_images = std::count(fooled.begin(), fooled.end(), Holds::Always);
  if (query.images_to_fool == 0) return;
  std::sort(fooled.begin(), fooled.end(), std::greater());
  take(fooled[query.images_to_fool - 1], doubt,
       fmt::format("it fools {} images, not {}", result.fooled_images, query.images_to_fool),
       result);
}

void replay_difference(const Query& query, const Witness& witness, Replay& result) {
  Trial trial(query.ties);
  trial.add(*query.model, witness.points.front());
  trial.add(model_of(query, 1), witness.points.back());
  const Holds holds = trial.judge([&](LogitJudge& judge, LogitJudge::Pair logits) {
    return judge.classes_differ(query, logits);
  });
  trial.note_outputs(result);
  result.classes = {trial.classes.front(), trial.shown_class(query, trial.classes.front())};
  if (query.other && holds == Holds::Always) {
    result.difference =
        first_difference(query.model->network, query.other->network, witness.points.front());
  }
  take(holds, trial.doubt(),
       fmt::format("the classes are {} and {}", result.classes[0].value, result.classes[1].value),
       result);
}

// The outputs move too far or the wrong way, or the class falls.
void replay_order(const Query& query, const Witness& witness, Replay& result) {
  Trial trial(query.ties);
  trial.add(*query.model,
            query.property == Property::Robustness ? query.images.front() : witness.points.front());
  trial.add(model_of(query, 1), witness.points.back());
  const Holds holds = trial.judge([&](LogitJudge& judge, LogitJudge::Pair logits) {
    return query.is_about_outputs() ? judge.outputs_move(query, logits)
                                    : judge.class_falls(*query.model, logits);
  });
  trial.note_outputs(result);
  result.classes = trial.classes;
  take(holds, trial.doubt(),
       query.is_about_outputs() ? "no output moves that way" : "the class does not fall", result);
}

void replay_assertions(const Query& query, const Witness& witness, Replay& result) {
  Trial trial(query.ties);
  for (int side = 0; side < witness.points.size(); ++side)
    trial.add(model_of(query, side), witness.points[side]);
  result.classes = trial.classes;
  trial.note_outputs(result);
  const Holds holds = trial.in_every_reading([&](LogitJudge& judge, LogitJudge::Pair logits) {
    return judge.satisfies(query, witness, logits);
  });
  invariant(holds != Holds::Always ||
            LogitJudge(query.ties).satisfies(query, witness, {}, &trial.inferences) ==
                Holds::Always);
  take(holds, trial.doubt(), "the assertions do not hold", result);
}

}  // namespace

Replay replay(const Query& query, const Witness& witness) {
  Replay result;
  result.fault = region_fault(query, witness, result);
  if (!result.holds()) return result;
  if (query.tolerance) {
    replay_order(query, witness, result);
    return result;
  }
  switch (query.property) {
    case Property::Monotonicity:
      replay_order(query, witness, result);
      break;
    case Property::Robustness:
    case Property::Inversion:
      replay_class(query, witness, result);
      break;
    case Property::Universal:
      replay_universal(query, witness.points.front(), result);
      break;
    case Property::GlobalRobustness:
    case Property::Equivalence:
      replay_difference(query, witness, result);
      break;
    case Property::Assertions:
      replay_assertions(query, witness, result);
  }
  return result;
}

bool lies_in_region(const Query& query, const Witness& witness) {
  Replay unused;
  return region_fault(query, witness, unused).empty();
}

Prediction predict(const Model& model, const Point& input) {
  // Where every reading agrees, so does the interpreter, which is slower.
  PointReadings readings(model.network, input);
  std::vector<float> lows;
  for (const Range logit : readings.logits()) lows.push_back(logit.low);
  const ClassIndex likely = top_class(lows, model.graph.head);
  if (LogitJudge(Ties::First).is(model, readings.logits(), likely) == Holds::Always)
    return {likely};
  Trial trial(Ties::First);
  trial.add(model, input);
  const Holds holds = trial.judge([&](LogitJudge& judge, LogitJudge::Pair logits) {
    return judge.is(model, *logits[0], trial.classes[0]);
  });
  Prediction prediction{trial.classes[0]};
  if (holds == Holds::Always) return prediction;
  prediction.doubt = trial.doubt();
  for (ClassIndex other; other.value < model.class_count(); ++other.value) {
    const auto loses = [&](LogitJudge& judge, LogitJudge::Pair logits) {
      return judge.moves(model, *logits[0], other, {});
    };
    // The rivals share one budget. One that it does not rule out stays a rival, which is safe.
    if (other != prediction.top &&
        trial.judge(loses, kBranchingEffort / model.class_count()) != Holds::Always)
      prediction.rivals.push_back(other);
  }
  return prediction;
}

Point perturbed(const InputDomain& domain, const Point& image, const Point& perturbation) {
  Point point(image.size());
  for (int input = 0; input < point.size(); ++input) {
    point[input] = domain.ranges[input].nearest(image[input] + perturbation[input]);
  }
  return point;
}

}  // namespace bnn
