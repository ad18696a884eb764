// Each property as a goal over copies of the network.
#include "lib/property/compile.hpp"

#include <algorithm>

#include "lib/property/assertion_circuit.hpp"
#include "lib/property/class_circuit.hpp"
#include "lib/property/distance_circuit.hpp"
#include "lib/property/region.hpp"

namespace bnn {
namespace {

// Equal neurons are rare in one copy of a large network, and looking for them takes a while.
bool is_worth_merging(const Query& query) {
  constexpr std::int64_t kMostWeights = 4'000'000;
  std::int64_t weights = 0;
  for (const Layer& layer : query.model->network.layers) {
    weights += std::ssize(layer.neurons) * layer.fan_in;
  }
  const bool limits_changes = query.budget && query.norm != Norm::Infinity;
  return weights <= kMostWeights || query.other || has_pairs(query) || limits_changes;
}

class Goals {
 public:
  Goals(Builder& builder, const Query& query, const std::vector<FreeInput>& inputs,
        const std::vector<InputUse>& uses, bool exact_edges)
      : builder_(builder), query_(query), inputs_(inputs), uses_(uses), exact_edges_(exact_edges) {}

  Lit goal() {
    switch (query_.property) {
      case Property::Robustness:
      case Property::Inversion:
        return reaches_class(values_of(inputs_, 0), 0);
      case Property::Universal:
        return fools_enough();
      case Property::GlobalRobustness:
        return classes_differ(*query_.model, 1);
      case Property::Equivalence:
        return classes_differ(*query_.other, 0);
      case Property::Assertions:
        break;
    }
    return assertion_goal(builder_, query_, inputs_, exact_edges_);
  }

 private:
  LogitGates add_logits(const Model& model, std::vector<Value> values, int copy) {
    std::vector<NetworkCopy> copies;
    copies.push_back(add_network(builder_, model.network, std::move(values), copy, exact_edges_));
    return {builder_, std::move(copies), exact_edges_};
  }

  // The target, or else any class but the image's label.
  Lit reaches_class(std::vector<Value> values, int copy) {
    LogitGates logits = add_logits(*query_.model, std::move(values), copy);
    ClassGates classes(builder_, logits, 0, *query_.model, query_.ties, copy);
    return query_.target ? classes.may_be(*query_.target) : classes.may_not_be(query_.labels[copy]);
  }

  Lit fools_enough() {
    std::vector<Term> fooled;
    for (int copy = 0; copy < query_.images.size(); ++copy) {
      if (query_.target == query_.labels[copy]) continue;
      const Point& image = query_.images[copy];
      fooled.push_back(
          {reaches_class(perturbed_values(builder_, query_, image, inputs_, uses_), copy), 1});
    }
    return builder_.at_least(std::move(fooled), query_.images_to_fool);
  }

  Lit classes_differ(const Model& second_model, int second_side) {
    LogitGates first_logits = add_logits(*query_.model, values_of(inputs_, 0), 0);
    LogitGates second_logits = add_logits(second_model, values_of(inputs_, second_side), 1);
    ClassGates first(builder_, first_logits, 0, *query_.model, query_.ties, 0);
    ClassGates second(builder_, second_logits, 0, second_model, query_.ties, 1);
    std::vector<Lit> cases;
    for (ClassIndex top; top.value < query_.model->class_count(); ++top.value) {
      if (top == query_.target) continue;
      const Lit is_top =
          query_.margin > 0 ? first.leads_all_by(top, query_.margin) : first.may_be(top);
      const Lit moves = query_.target ? second.may_be(*query_.target) : second.may_not_be(top);
      cases.push_back(builder_.all({is_top, moves}));
    }
    return builder_.any(cases);
  }

  Builder& builder_;
  const Query& query_;
  const std::vector<FreeInput>& inputs_;
  const std::vector<InputUse>& uses_;
  bool exact_edges_;
};

void drop_repeated_labels(std::vector<OutputLabel>& labels) {
  const auto key = [](const OutputLabel& label) {
    return std::tuple(label.copy, label.winner.value, label.loser.value, label.strict);
  };
  std::sort(labels.begin(), labels.end(), [&](auto& a, auto& b) { return key(a) < key(b); });
  const auto same = [&](auto& a, auto& b) { return key(a) == key(b); };
  labels.erase(std::unique(labels.begin(), labels.end(), same), labels.end());
}

}  // namespace

Circuit compile(const Query& query, const CompileOptions& options) {
  const bool counting = query.count != Count::No;
  // A grid proves nothing, so there only the witnesses that replay are of use.
  const bool exact_edges = options.exact_edges || counting || is_sampled(query);
  std::vector<InputUse> uses;
  add_input_uses(query.model->network, exact_edges, uses);
  if (query.other) add_input_uses(query.other->network, exact_edges, uses);
  if (query.property == Property::Assertions) add_asserted_cuts(query, uses);

  Builder builder({.fold_sums = options.simplify, .merge_sums = is_worth_merging(query)});
  builder.circuit().norm = query.norm;
  builder.circuit().pairs = has_pairs(query);
  builder.circuit().projected = counting;
  builder.circuit().simplified = options.simplify;
  const std::vector<FreeInput> inputs = add_inputs(builder, query, uses);
  if (options.simplify) builder.assume_changes(most_changes(query, inputs));
  builder.circuit().goal = Goals(builder, query, inputs, uses, exact_edges).goal();
  builder.assume_changes(std::nullopt);
  add_exclusions(builder, query, inputs);
  if (options.budget_gates || has_pairs(query) || query.minimize) {
    add_distance(builder, query, inputs, options.simplify && !counting);
  } else if (query.budget && query.norm != Norm::Infinity) {
    builder.circuit().budget = Budget{*query.budget, kTrue};
  }

  Circuit circuit = std::move(builder).finish();
  drop_repeated_labels(circuit.legend.outputs);
  if (options.simplify) remove_unused(circuit);
  return circuit;
}

}  // namespace bnn
