// Each property as a goal over copies of the network.
#include "lib/compile/compile.hpp"

#include <algorithm>

#include "lib/circuit/expand_edges.hpp"
#include "lib/compile/assertion_circuit.hpp"
#include "lib/compile/class_circuit.hpp"
#include "lib/compile/distance_circuit.hpp"
#include "lib/compile/flip_circuit.hpp"
#include "lib/compile/limit_circuit.hpp"
#include "lib/query/cover.hpp"
#include "lib/query/output_comparison.hpp"
#include "lib/query/region.hpp"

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
        const std::vector<InputUse>& uses, Readings readings, const CopyOptions& copies)
      : builder_(builder),
        query_(query),
        inputs_(inputs),
        uses_(uses),
        readings_(readings),
        copies_(copies) {}

  Truth goal() {
    if (query_.is_about_outputs()) return outputs_move();
    switch (query_.property) {
      case Property::Robustness:
      case Property::Inversion:
        return reaches_class(values_of(inputs_, 0), 0);
      case Property::Universal:
        return fools_enough();
      case Property::GlobalRobustness:
      case Property::Monotonicity:
        return classes_differ(*query_.model, 1);
      case Property::Equivalence:
        return classes_differ(*query_.other, 0);
      case Property::Assertions:
        break;
    }
    const NetworkCopy first = add_copy(*query_.model, values_of(inputs_, 0), 0);
    if (!query_.other) return assertion_goal(builder_, query_, inputs_, {&first});
    const NetworkCopy second = add_copy(*query_.other, values_of(inputs_, 1), 1);
    return assertion_goal(builder_, query_, inputs_, {&first, &second});
  }

 private:
  NetworkCopy add_copy(const Model& model, std::vector<Value> values, int copy) {
    copies_.index = copy;
    return add_network(builder_, model.network, std::move(values), uses_, copies_);
  }

  // The target, or else any class but the image's label.
  Truth reaches_class(std::vector<Value> values, int copy) {
    const NetworkCopy network = add_copy(*query_.model, std::move(values), copy);
    LogitGates logits(builder_, {&network});
    ClassGates classes(builder_, logits, 0, *query_.model, query_.ties, copy);
    Truth moves = query_.target ? classes.is(*query_.target) : classes.is_not(query_.labels[copy]);
    const auto rivals = query_.rival_labels.find(copy);
    if (rivals == query_.rival_labels.end() || readings_ == Readings::Some) return moves;
    for (const ClassIndex rival : rivals->second) {
      moves.must = builder_.all({moves.must, query_.target ? Lit::constant(rival != query_.target)
                                                           : classes.is_not(rival).must});
    }
    return moves;
  }

  Truth fools_enough() {
    std::vector<Truth> fooled;
    for (int copy = 0; copy < query_.images.size(); ++copy) {
      if (query_.target == query_.labels[copy]) continue;
      // Each image rounds on its own, as the rows of a batch may.
      builder_.forget_edges();
      const Point& image = query_.images[copy];
      fooled.push_back(
          reaches_class(perturbed_values(builder_, query_, image, inputs_, uses_), copy));
    }
    return builder_.at_least_of(fooled, query_.images_to_fool);
  }

  // Under robustness the first evaluation is that of the image, which folds to constants.
  Truth outputs_move() {
    std::vector<Value> first = values_of(inputs_, 0);
    if (query_.property == Property::Robustness)
      std::ranges::transform(query_.images.front(), first.begin(), Value::constant);
    const Model& second_model = model_of(query_, 1);
    const NetworkCopy one = add_copy(*query_.model, std::move(first), 0);
    const NetworkCopy two =
        add_copy(second_model, values_of(inputs_, has_pairs(query_) ? 1 : 0), 1);
    LogitGates logits(builder_, {&one, &two});
    const auto logit = [&](const std::optional<Operand>& output) {
      return output->side * second_model.graph.logit_count + output->index;
    };
    std::vector<Truth> cases;
    for (const Comparison& move : output_moves(query_))
      cases.push_back(
          logits.leads(logit(move.left), logit(move.right), order_of(query_, move).value()));
    Truth moves = builder_.any_of(cases);
    if (!moves.is_sharp() && query_.model->graph.head == second_model.graph.head)
      moves.may = builder_.all({moves.may, logits_may_differ(builder_, one, two)});
    return moves;
  }

  // For monotonicity, the second class must be the lower one.
  Truth classes_differ(const Model& second_model, int second_side) {
    const NetworkCopy one = add_copy(*query_.model, values_of(inputs_, 0), 0);
    const NetworkCopy two = add_copy(second_model, values_of(inputs_, second_side), 1);
    LogitGates first_logits(builder_, {&one});
    LogitGates second_logits(builder_, {&two});
    ClassGates first(builder_, first_logits, 0, *query_.model, query_.ties, 0);
    ClassGates second(builder_, second_logits, 0, second_model, query_.ties, 1);
    first.expect_every_class();
    if (!query_.target) second.expect_every_class();
    std::vector<Truth> cases;
    Truth lower = Truth::of(kFalse);
    for (ClassIndex top; top.value < query_.model->class_count(); ++top.value) {
      if (top == query_.target) continue;
      const Truth is_top =
          query_.margin > 0 ? first.leads_all_by(top, query_.margin) : first.is(top);
      const bool ordered = query_.traits().ordered;
      const Truth moves = ordered         ? lower
                          : query_.target ? second.is(*query_.target)
                                          : second.is_not(top);
      if (ordered) lower = builder_.any_of({lower, second.is(top)});
      cases.push_back(builder_.all_of({is_top, moves}));
    }
    Truth differ = builder_.any_of(cases);
    const Graph &graph = query_.model->graph, &other = second_model.graph;
    const bool picks_alike = query_.ties == Ties::First && graph.head == other.head &&
                             graph.picks_from_softmax == other.picks_from_softmax;
    if (!differ.is_sharp() && picks_alike)
      differ.may = builder_.all({differ.may, logits_may_differ(builder_, one, two)});
    return differ;
  }

  Builder& builder_;
  const Query& query_;
  const std::vector<FreeInput>& inputs_;
  const std::vector<InputUse>& uses_;
  Readings readings_;
  CopyOptions copies_;
};

std::vector<InputUse> input_uses(const Query& query, bool only_decides) {
  std::vector<InputUse> uses;
  add_input_uses(query.model->network, uses);
  if (query.other) add_input_uses(query.other->network, uses);
  if (query.traits().asserted) add_asserted_cuts(query, uses);
  add_group_cuts(query.limits, uses);
  if (query.model->domain.kind == InputDomain::Kind::Floats && only_decides && !query.other &&
      !sums_inputs(query.assertions.formula)) {
    for (int input = 0; input < uses.size(); ++input)
      sharpen_steps(reach_of(query, input), uses[input]);
  }
  return uses;
}

void drop_repeated_labels(std::vector<OutputLabel>& labels) {
  const auto key = [](const OutputLabel& label) {
    return std::tuple(label.copy, label.winner.value, label.loser.value, label.strict);
  };
  std::sort(labels.begin(), labels.end(), [&](auto& a, auto& b) { return key(a) < key(b); });
  const auto same = [&](auto& a, auto& b) { return key(a) == key(b); };
  labels.erase(std::unique(labels.begin(), labels.end(), same), labels.end());
}

Circuit compile_with(const Query& query, const CompileOptions& options, Readings readings,
                     Edges edges) {
  const bool counting = query.count != Count::No;
  const std::vector<InputUse> uses = input_uses(query, readings == Readings::Some && !counting);

  Builder builder({.fold_sums = options.simplify, .merge_sums = is_worth_merging(query)});
  builder.circuit().norm = query.norm;
  builder.circuit().pairs = has_pairs(query);
  builder.circuit().projected = counting;
  builder.circuit().simplified = options.simplify;
  const std::vector<FreeInput> inputs = add_inputs(builder, query, uses);
  std::optional<WeightFlips> flips;
  if (query.limits.weight_flips > 0)
    flips.emplace(builder, query.model->network, query.limits.weight_flips, options.simplify);
  if (options.simplify) builder.assume_changes(most_changes(query, inputs));
  const CopyOptions copies{.edges = edges,
                           .shares_inputs = query.other && !has_pairs(query),
                           .ranks_classes = options.ranks_classes,
                           .flips = flips ? &*flips : nullptr};
  Truth goal = Goals(builder, query, inputs, uses, readings, copies).goal();
  if (goal.may == kFalse) goal = Truth::of(kFalse);
  builder.circuit().goal = readings == Readings::Every ? goal.must : goal.may;
  builder.assume_changes(std::nullopt);
  add_exclusions(builder, query, inputs);
  add_limits(builder, query, inputs);
  if (flips) flips->limit(options.simplify && !counting);
  if (options.budget_gates || has_pairs(query) || query.minimize) {
    add_distance(builder, query, inputs, options.simplify && !counting);
  } else if (query.budget && query.norm != Norm::Infinity) {
    builder.circuit().budget = Budget{*query.budget, kTrue};
  }

  Circuit circuit = std::move(builder).finish();
  drop_repeated_labels(circuit.legend.outputs);
  if (options.simplify) remove_unused(circuit);
  Legend& legend = circuit.legend;
  if (goal.is_sharp() && legend.edges.empty()) legend.knife_edge.clear();
  if (is_sampled(query)) {
    legend.gap = {Reason::Kind::Grid};
  } else if (readings == Readings::Every && !legend.knife_edge.empty()) {
    legend.gap = {Reason::Kind::EveryReading, legend.knife_edge};
  }
  return circuit;
}

}  // namespace

Circuit compile(const Query& query, const CompileOptions& options) {
  const Readings readings =
      options.readings.value_or(is_sampled(query) ? Readings::Every : Readings::Some);
  Circuit circuit = compile_with(query, options, readings, Edges::Free);
  // A count would take in the edges' variables, and every reading is more than one choice of them.
  const bool keeps_variables =
      options.edge_variables && readings == Readings::Some && query.count == Count::No;
  if (keeps_variables || circuit.legend.edges.empty()) return circuit;
  // Eight exact copies cost about as much as the bounds, which are coarser.
  constexpr std::size_t kMostExpandedEdges = 3;
  if (circuit.legend.edges.size() > kMostExpandedEdges || !options.simplify)
    return compile_with(query, options, readings, Edges::Bounded);
  expand_edges(circuit, readings == Readings::Every);
  remove_unused(circuit);
  return circuit;
}

}  // namespace bnn
