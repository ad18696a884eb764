// The properties once more, on floats and without gates: the judge of every witness.
#include <algorithm>

#include "lib/base/error.hpp"
#include "lib/property/logit_circuit.hpp"
#include "lib/property/region.hpp"
#include "lib/property/witness.hpp"

namespace bnn {
namespace {

Inference infer(const Model& model, const Point& point) {
  return run(model.graph, model.domain.to_floats(point));
}

// The classes that the tie rule lets a point have, the network's own pick first.
struct Reading {
  Reading(const Model& model, const Point& point, Ties ties) : logits(infer(model, point).logits) {
    classes.push_back(top_class(logits, model.graph.head));
    if (logits.size() == 1) logits.insert(logits.begin(), 0);
    for (ClassIndex other; ties == Ties::Violate && other.value < logits.size(); ++other.value) {
      if (other != classes[0] && logits[other.value] == logits[classes[0].value]) {
        classes.push_back(other);
      }
    }
  }

  // The target, or else any class but the given one.
  std::optional<ClassIndex> moved(std::optional<ClassIndex> from,
                                  std::optional<ClassIndex> target) const {
    for (const ClassIndex chosen : classes) {
      if (chosen != from && chosen == target.value_or(chosen)) return chosen;
    }
    return std::nullopt;
  }

  bool leads(ClassIndex chosen, double margin) const {
    for (int other = 0; other < logits.size(); ++other) {
      if (other == chosen.value) continue;
      if (!leads_by(logits[chosen.value], logits[other], margin, false)) return false;
    }
    return true;
  }

  std::vector<float> logits;
  std::vector<ClassIndex> classes;
};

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
    if (first[input] == second[input]) continue;
    if (!may_change(query, input)) return fmt::format("input {} may not differ", input);
    if (query.property != Property::Assertions) continue;
    const double gap =
        double{domain.to_float(input, first[input])} - domain.to_float(input, second[input]);
    if (std::abs(gap) > query.assertions.spread[input]) {
      return fmt::format("input {} differs by too much", input);
    }
  }
  return {};
}

std::string region_fault(const Query& query, const Witness& witness, Replay& result) {
  if (std::string fault = range_fault(query, witness); !fault.empty()) return fault;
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
  for (const Point& point : query.excluded) {
    if (cost_between(query.norm, point, last) <= query.exclusion_cost) return "it is excluded";
  }
  return pair_fault(query, witness.points.front(), last);
}

std::string class_fault(const Query& query, const Point& point, Replay& result) {
  const Reading reading(*query.model, point, query.ties);
  std::optional<ClassIndex> label;
  if (query.property == Property::Robustness) label = result.classes.emplace_back(query.labels[0]);
  const std::optional<ClassIndex> moved = reading.moved(label, query.target);
  result.classes.push_back(moved.value_or(reading.classes[0]));
  return moved ? "" : fmt::format("the network gives class {}", reading.classes[0].value);
}

std::string universal_fault(const Query& query, const Point& perturbation, Replay& result) {
  for (int index = 0; index < query.images.size(); ++index) {
    const Point point = perturbed(query.model->domain, query.images[index], perturbation);
    const Reading reading(*query.model, point, query.ties);
    const std::optional<ClassIndex> moved = reading.moved(query.labels[index], query.target);
    result.classes.push_back(moved.value_or(reading.classes[0]));
    if (moved) ++result.fooled_images;
  }
  if (result.fooled_images >= query.images_to_fool) return {};
  return fmt::format("it fools {} images, not {}", result.fooled_images, query.images_to_fool);
}

std::string difference_fault(const Query& query, const Witness& witness, Replay& result) {
  const Reading first(*query.model, witness.points.front(), query.ties);
  const Reading second(query.other ? *query.other : *query.model, witness.points.back(),
                       query.ties);
  for (const ClassIndex top : first.classes) {
    const std::optional<ClassIndex> moved = second.moved(top, query.target);
    if (moved && first.leads(top, query.margin)) {
      result.classes = {top, *moved};
      return {};
    }
  }
  result.classes = {first.classes[0], second.classes[0]};
  return fmt::format("the classes are {} and {}", first.classes[0].value, second.classes[0].value);
}

// With `on_logits`, every order of two outputs is read on the logits, as the circuit does.
std::string assertion_fault(const Query& query, const Witness& witness, bool on_logits,
                            Replay& result) {
  std::vector<Inference> inferences;
  for (const Point& point : witness.points) {
    const Model& model = inferences.empty() ? *query.model : *query.other;
    inferences.push_back(infer(model, point));
    result.classes.push_back(top_class(inferences.back().logits, model.graph.head));
  }
  const auto leaf = [&](const Comparison& comparison, bool decides_top_class) {
    const bool use_logits = decides_top_class || (on_logits && orders_two_outputs(comparison));
    const auto value = [&](const std::optional<Operand>& operand) -> float {
      if (!operand) return 0;
      const auto [kind, side, index] = *operand;
      if (kind == Operand::Kind::Input) {
        return query.model->domain.to_float(index, witness.points[side][index]);
      }
      return (use_logits ? inferences[side].logits : inferences[side].outputs)[index];
    };
    return leads_by(value(comparison.left), value(comparison.right), comparison.offset,
                    comparison.strict);
  };
  const auto join = [](Assertion::Kind kind, const std::vector<bool>& parts) {
    const auto holding = std::count(parts.begin(), parts.end(), true);
    return kind == Assertion::Kind::All ? holding == std::ssize(parts) : holding > 0;
  };
  const bool holds = fold_assertion<bool>(flattened(query.assertions.formula),
                                          query.model->graph.output_count, leaf, join);
  return holds ? "" : "the assertions do not hold";
}

std::string goal_fault(const Query& query, const Witness& witness, Replay& result) {
  switch (query.property) {
    case Property::Robustness:
    case Property::Inversion:
      return class_fault(query, witness.points.front(), result);
    case Property::Universal:
      return universal_fault(query, witness.points.front(), result);
    case Property::GlobalRobustness:
    case Property::Equivalence:
      return difference_fault(query, witness, result);
    case Property::Assertions:
      break;
  }
  return assertion_fault(query, witness, false, result);
}

}  // namespace

Replay replay(const Query& query, const Witness& witness) {
  Replay result;
  result.fault = region_fault(query, witness, result);
  if (result.holds()) result.fault = goal_fault(query, witness, result);
  return result;
}

std::optional<std::string> excuse(const Query& query, const Legend& legend,
                                  const Assignment& assignment) {
  const Witness witness = decode(query, legend, assignment);
  Replay ignored;
  if (!region_fault(query, witness, ignored).empty()) return std::nullopt;
  for (const Edge& edge : legend.edges) {
    if (assignment.value(edge.may) != false && assignment.value(edge.must) != true) {
      return fmt::format(
          "the model leans on a knife edge at {}, where runtimes may round either way; with "
          "--knife-edge none it is read exactly",
          edge.neuron);
    }
  }
  if (query.property == Property::Assertions &&
      assertion_fault(query, witness, true, ignored).empty()) {
    return "the model orders two logits whose Softmax outputs tie";
  }
  return std::nullopt;
}

Point perturbed(const InputDomain& domain, const Point& image, const Point& perturbation) {
  Point point(image.size());
  for (int input = 0; input < point.size(); ++input) {
    point[input] = domain.ranges[input].nearest(image[input] + perturbation[input]);
  }
  return point;
}

}  // namespace bnn
