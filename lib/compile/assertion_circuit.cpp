#include "lib/compile/assertion_circuit.hpp"

#include <algorithm>

#include "lib/base/bisection.hpp"
#include "lib/base/error.hpp"
#include "lib/compile/class_circuit.hpp"
#include "lib/compile/input_sum_circuit.hpp"
#include "lib/graph/program.hpp"
#include "lib/query/output_comparison.hpp"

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
  const InputValue cut = first_passing(domain.ranges[operand.index], [&](InputValue each) {
    const float value = domain.to_float(operand.index, each);
    return leads_by(rising ? value : 0, rising ? 0 : value, comparison.offset, comparison.strict) ==
           rising;
  });
  return {operand, cut, rising};
}

bool bounds_input(const Comparison& comparison) {
  return (comparison.left || comparison.right) && !compares_outputs(comparison);
}

void collect_cuts(const InputDomain& domain, const Assertion& assertion,
                  std::vector<InputUse>& uses) {
  for (const Assertion& part : assertion.parts) collect_cuts(domain, part, uses);
  add_summed_uses(domain, assertion.comparison, uses);
  if (assertion.kind != Assertion::Kind::Compare || !bounds_input(assertion.comparison)) return;
  const InputBound bound = input_bound(domain, assertion.comparison);
  uses[bound.operand.index].cuts.push_back(bound.cut);
}

class OutputGates {
 public:
  OutputGates(Builder& builder, const Query& query, const std::vector<const NetworkCopy*>& copies)
      : builder_(builder), query_(query), logits_(builder, copies) {}

  Truth compare(const Comparison& comparison, bool decides_top_class) {
    const std::optional<OutputOrder> order = order_of(query_, comparison);
    if (!order) return compare_classes(comparison);
    Truth truth = logits_.leads(logit(comparison.left), logit(comparison.right), *order);
    const std::optional<Operand> deep = may_underflow(comparison, *order, decides_top_class);
    if (!deep) return truth;
    std::vector<Truth> within;
    for (Operand other = {deep->kind, deep->side};
         other.index < model_of(query_, deep->side).graph.logit_count; ++other.index) {
      within.push_back(logits_.leads(logit(deep), logit(other), {-kSoftmaxDepth}));
    }
    const Lit is_shallow = builder_.all_of(within).must;
    std::string& knife_edge = builder_.circuit().legend.knife_edge;
    if (is_shallow != kTrue && knife_edge.empty()) {
      knife_edge = outputs_name(model_of(query_, deep->side).network.head, comparison.left->index,
                                comparison.right->index);
    }
    if (order->strict) return {builder_.all({truth.must, is_shallow}), truth.may};
    return {truth.must, builder_.any({truth.may, ~is_shallow})};
  }

 private:
  int first_logit(const Operand& operand) const {
    return operand.side * query_.model->graph.logit_count;
  }

  std::optional<int> logit(const std::optional<Operand>& operand) const {
    return operand ? std::optional(first_logit(*operand) + operand->index) : std::nullopt;
  }

  // For each number from 0 up: whether the operand is that class.
  std::vector<Truth> class_numbers(const std::optional<Operand>& operand) {
    if (!operand) return {Truth::of(kTrue)};
    const Model& model = model_of(query_, operand->side);
    ClassGates classes(builder_, logits_, first_logit(*operand), model, Ties::First, operand->side);
    classes.expect_every_class();
    std::vector<Truth> truths(model.class_count());
    for (int number = 0; number < truths.size(); ++number) truths[number] = classes.is({number});
    return truths;
  }

  Truth compare_classes(const Comparison& comparison) {
    const std::vector<Truth> left = class_numbers(comparison.left);
    const std::vector<Truth> right = class_numbers(comparison.right);
    std::vector<Truth> cases;
    Truth is_low_enough = Truth::of(kFalse);
    for (int a = 0, b = 0; a < left.size(); ++a) {
      for (; b < right.size() && leads_by(a, b, comparison.offset, comparison.strict); ++b)
        is_low_enough = builder_.any_of({is_low_enough, right[b]});
      cases.push_back(builder_.all_of({left[a], is_low_enough}));
    }
    return builder_.any_of(cases);
  }

  Builder& builder_;
  const Query& query_;
  LogitGates logits_;
};

}  // namespace

void add_asserted_cuts(const Query& query, std::vector<InputUse>& uses) {
  collect_cuts(query.model->domain, query.assertions.formula, uses);
}

Truth assertion_goal(Builder& builder, const Query& query, const std::vector<FreeInput>& inputs,
                     const std::vector<const NetworkCopy*>& copies) {
  const InputDomain& domain = query.model->domain;
  OutputGates outputs(builder, query, copies);
  const auto leaf = [&](const Comparison& comparison, bool decides_top_class) {
    if (!comparison.sum.empty()) return sum_meets_bound(builder, domain, comparison, inputs);
    if (!bounds_input(comparison)) return outputs.compare(comparison, decides_top_class);
    const InputBound bound = input_bound(domain, comparison);
    const Value& value = inputs[bound.operand.index].values[bound.operand.side];
    return Truth::of(builder.at_least(value, bound.cut) ^ !bound.holds_from_cut);
  };
  const auto join = [&](Assertion::Kind kind, const std::vector<Truth>& parts) {
    return kind == Assertion::Kind::All ? builder.all_of(parts) : builder.any_of(parts);
  };
  return fold_assertion<Truth>(flattened(query.assertions.formula), query.model->graph.output_count,
                               leaf, join);
}

}  // namespace bnn
