#include "lib/property/assertion_circuit.hpp"

#include <algorithm>

#include "lib/base/error.hpp"
#include "lib/graph/program.hpp"
#include "lib/property/class_circuit.hpp"

namespace bnn {
namespace {

// A bound on one input: it holds from `cut` on, or only below it.
struct InputBound {
  Operand operand;
  InputValue cut;
  bool holds_from_cut;
};

InputBound input_bound(const InputDomain& domain, const Comparison& comparison) {
  const bool rising = comparison.left.has_value();
  const Operand operand = rising ? *comparison.left : *comparison.right;
  InputValue low = domain.ranges[operand.index].low;
  for (InputValue end = domain.ranges[operand.index].high + 1; low < end;) {
    const InputValue middle = low + (end - low) / 2;
    const float value = domain.to_float(operand.index, middle);
    const bool holds =
        leads_by(rising ? value : 0, rising ? 0 : value, comparison.offset, comparison.strict);
    if (holds == rising) {
      end = middle;
    } else {
      low = middle + 1;
    }
  }
  return {operand, low, rising};
}

bool bounds_input(const Comparison& comparison) {
  return (comparison.left || comparison.right) && !compares_outputs(comparison);
}

void collect_cuts(const InputDomain& domain, const Assertion& assertion,
                  std::vector<InputUse>& uses) {
  for (const Assertion& part : assertion.parts) collect_cuts(domain, part, uses);
  if (assertion.kind != Assertion::Kind::Compare || !bounds_input(assertion.comparison)) return;
  const InputBound bound = input_bound(domain, assertion.comparison);
  uses[bound.operand.index].cuts.push_back(bound.cut);
}

class OutputGates {
 public:
  OutputGates(Builder& builder, const Query& query, std::vector<NetworkCopy> copies, bool exact)
      : builder_(builder), query_(query), logits_(builder, std::move(copies), exact) {}

  Lit compare(const Comparison& comparison, bool decides_top_class) {
    const auto both = [&](auto is_fit) {
      return (!comparison.left || is_fit(model_of(*comparison.left).graph)) &&
             (!comparison.right || is_fit(model_of(*comparison.right).graph));
    };
    if (both([](const Graph& graph) { return graph.head == Head::Logits; })) {
      return compare_logits(comparison);
    }
    if (both([](const Graph& graph) { return names_class(graph) && graph.output_count == 1; })) {
      return compare_classes(comparison);
    }
    if (!orders_two_outputs(comparison) || names_class(model_of(*comparison.left).graph)) {
      fail(
          "line {} of the property: this comparison of the graph's outputs cannot be encoded "
          "exactly; export the model without its last Softmax or like operator, and compare logits",
          comparison.line);
    }
    std::string& reason = builder_.circuit().legend.incomplete_because;
    if (!decides_top_class && reason.empty()) {
      reason = fmt::format(
          "line {} compares two Softmax outputs, which can tie where their logits do not",
          comparison.line);
    }
    return compare_logits(comparison);
  }

 private:
  static bool names_class(const Graph& graph) {
    return graph.head == Head::FirstTopClass || graph.head == Head::LastTopClass;
  }
  const Model& model_of(const Operand& operand) const {
    return operand.side == 0 ? *query_.model : *query_.other;
  }
  int first_logit(const Operand& operand) const {
    return operand.side * query_.model->graph.logit_count;
  }

  Lit compare_logits(const Comparison& comparison) {
    const auto logit = [&](const std::optional<Operand>& operand) {
      return operand ? std::optional(first_logit(*operand) + operand->index) : std::nullopt;
    };
    return logits_.leads(logit(comparison.left), logit(comparison.right), comparison.offset,
                         comparison.strict);
  }

  // For each number from 0 up: whether the operand is that class.
  std::vector<Lit> class_numbers(const std::optional<Operand>& operand) {
    if (!operand) return {kTrue};
    const Model& model = model_of(*operand);
    if (model.graph.logit_count == 1) return {kTrue};
    ClassGates classes(builder_, logits_, first_logit(*operand), model, Ties::First, operand->side);
    std::vector<Lit> lits(model.class_count());
    for (int number = 0; number < lits.size(); ++number) lits[number] = classes.may_be({number});
    return lits;
  }

  Lit compare_classes(const Comparison& comparison) {
    const std::vector<Lit> left = class_numbers(comparison.left);
    const std::vector<Lit> right = class_numbers(comparison.right);
    std::vector<Lit> cases;
    for (int a = 0; a < left.size(); ++a) {
      for (int b = 0; b < right.size(); ++b) {
        if (!leads_by(a, b, comparison.offset, comparison.strict)) continue;
        cases.push_back(builder_.all({left[a], right[b]}));
      }
    }
    return builder_.any(cases);
  }

  Builder& builder_;
  const Query& query_;
  LogitGates logits_;
};

}  // namespace

bool is_sampled(const Query& query) {
  const InputDomain& domain = query.model->domain;
  return query.property == Property::Assertions && domain.kind != InputDomain::Kind::Floats &&
         !query.model->graph.program->integer_inputs &&
         std::any_of(domain.ranges.begin(), domain.ranges.end(),
                     [](const Interval& range) { return range.size() > 1; });
}

void add_asserted_cuts(const Query& query, std::vector<InputUse>& uses) {
  collect_cuts(query.model->domain, query.assertions.formula, uses);
}

Lit assertion_goal(Builder& builder, const Query& query, const std::vector<FreeInput>& inputs,
                   bool exact_edges) {
  const InputDomain& domain = query.model->domain;
  if (is_sampled(query)) {
    builder.circuit().legend.incomplete_because =
        "the inputs are real numbers, and only a grid of them was searched";
  }
  std::vector<NetworkCopy> copies;
  copies.push_back(
      add_network(builder, query.model->network, values_of(inputs, 0), 0, exact_edges));
  if (query.other) {
    copies.push_back(
        add_network(builder, query.other->network, values_of(inputs, 1), 1, exact_edges));
  }
  OutputGates outputs(builder, query, std::move(copies), exact_edges);
  const auto leaf = [&](const Comparison& comparison, bool decides_top_class) {
    if (!bounds_input(comparison)) return outputs.compare(comparison, decides_top_class);
    const InputBound bound = input_bound(domain, comparison);
    const Value& value = inputs[bound.operand.index].values[bound.operand.side];
    return builder.at_least(value, bound.cut) ^ !bound.holds_from_cut;
  };
  const auto join = [&](Assertion::Kind kind, const std::vector<Lit>& parts) {
    return kind == Assertion::Kind::All ? builder.all(parts) : builder.any(parts);
  };
  return fold_assertion<Lit>(flattened(query.assertions.formula), query.model->graph.output_count,
                             leaf, join);
}

}  // namespace bnn
