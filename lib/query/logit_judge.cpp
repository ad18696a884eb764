#include "lib/query/logit_judge.hpp"

#include <algorithm>

#include "lib/query/output_comparison.hpp"

namespace bnn {
namespace {

Holds holds_if(bool condition) { return condition ? Holds::Always : Holds::Never; }
Holds operator!(Holds holds) {
  return holds == Holds::Maybe ? holds : holds_if(holds == Holds::Never);
}

}  // namespace

Holds LogitJudge::leads(const Model& model, const std::array<Range, 2>& values,
                        std::optional<int> left, std::optional<int> right, OutputOrder order) {
  if (order.must_hold(values[0], values[1])) return Holds::Always;
  if (!order.may_hold(values[0], values[1])) return Holds::Never;
  doubt_ = outputs_name(model.network.head, left.value_or(right.value_or(0)),
                        left ? right : std::nullopt);
  return Holds::Maybe;
}

template <typename IsStrict>
Holds LogitJudge::beats_all(const Model& model, const LogitRanges& logits, ClassIndex winner,
                            double margin, IsStrict is_strict) {
  const auto value = [&](std::optional<int> logit) { return logit ? logits[*logit] : Range{}; };
  Holds all = Holds::Always;
  for (ClassIndex loser; loser.value < model.class_count() && all != Holds::Never; ++loser.value) {
    if (loser == winner) continue;
    const std::optional<int> left = model.logit_of(winner), right = model.logit_of(loser);
    all = std::min(all, leads(model, {value(left), value(right)}, left, right,
                              class_order(model.graph, margin, is_strict(loser))));
  }
  return all;
}

Holds LogitJudge::is(const Model& model, const LogitRanges& logits, ClassIndex chosen,
                     double margin) {
  const bool last_wins = model.graph.head == Head::LastTopClass;
  return beats_all(model, logits, chosen, margin, [&](ClassIndex other) {
    return margin == 0 && ties_ == Ties::First && (other < chosen) != last_wins;
  });
}

Holds LogitJudge::moves(const Model& model, const LogitRanges& logits,
                        std::optional<ClassIndex> from, std::optional<ClassIndex> target) {
  if (target) return target == from ? Holds::Never : is(model, logits, *target);
  if (ties_ == Ties::First) return !is(model, logits, from.value());
  return !beats_all(model, logits, from.value(), 0, [](ClassIndex) { return true; });
}

Holds LogitJudge::classes_differ(const Query& query, Pair logits) {
  Holds any = Holds::Never;
  for (ClassIndex top; top.value < query.model->class_count(); ++top.value) {
    const Holds is_top = is(*query.model, *logits[0], top, query.margin);
    if (is_top == Holds::Never) continue;
    any = std::max(any, std::min(is_top, moves(model_of(query, 1), *logits[1], top, query.target)));
  }
  return any;
}

Holds LogitJudge::class_falls(const Model& model, Pair logits) {
  Holds any = Holds::Never, lower = Holds::Never;
  for (ClassIndex top; top.value < model.class_count(); ++top.value) {
    any = std::max(any, std::min(is(model, *logits[0], top), lower));
    lower = std::max(lower, is(model, *logits[1], top));
  }
  return any;
}

Holds LogitJudge::outputs_move(const Query& query, Pair logits) {
  Holds any = Holds::Never;
  for (const Comparison& move : output_moves(query))
    any = std::max(any, compare_outputs(query, move, logits, false));
  return any;
}

Holds LogitJudge::compare_outputs(const Query& query, const Comparison& comparison, Pair logits,
                                  bool decides_top_class) {
  const auto& [left, right, offset, strict, line, sum] = comparison;
  const std::optional<OutputOrder> order = order_of(query, comparison);
  if (!order) {
    const auto classes = [&](const std::optional<Operand>& operand) {
      if (!operand) return std::vector{Holds::Always};
      const Model& model = model_of(query, operand->side);
      std::vector<Holds> all(model.class_count());
      for (int number = 0; number < all.size(); ++number)
        all[number] = is(model, *logits[operand->side], {number});
      return all;
    };
    const std::vector<Holds> lefts = classes(left), rights = classes(right);
    Holds any = Holds::Never;
    for (int a = 0; a < lefts.size(); ++a) {
      for (int b = 0; b < rights.size(); ++b) {
        if (leads_by(a, b, offset, strict)) any = std::max(any, std::min(lefts[a], rights[b]));
      }
    }
    return any;
  }
  if (left == right) return holds_if(leads_by(0, 0, offset, strict));
  const auto value = [&](const std::optional<Operand>& operand) {
    return operand ? (*logits[operand->side])[operand->index] : Range{};
  };
  const auto index = [](const std::optional<Operand>& operand) {
    return operand ? std::optional(operand->index) : std::nullopt;
  };
  const Holds holds =
      leads(*query.model, {value(left), value(right)}, index(left), index(right), *order);
  const std::optional<Operand> deep = may_underflow(comparison, *order, decides_top_class);
  if (!deep || holds != holds_if(strict)) return holds;
  const auto is_near = [&](Range other) {
    return OutputOrder{-kSoftmaxDepth}.must_hold(value(deep), other);
  };
  if (std::all_of(logits[deep->side]->begin(), logits[deep->side]->end(), is_near)) return holds;
  doubt_ = outputs_name(query.model->network.head, left->index, right->index);
  return Holds::Maybe;
}

Holds LogitJudge::satisfies(const Query& query, const Witness& witness, Pair logits,
                            const std::vector<Inference>* outputs) {
  const auto leaf = [&](const Comparison& comparison, bool decides_top_class) {
    if (compares_outputs(comparison) && outputs == nullptr)
      return compare_outputs(query, comparison, logits, decides_top_class);
    const auto value = [&](const std::optional<Operand>& operand) -> float {
      if (!operand) return 0;
      const auto [kind, side, index] = *operand;
      if (kind == Operand::Kind::Output) return (*outputs)[side].outputs[index];
      return query.model->domain.to_float(index, witness.points[side][index]);
    };
    double left = value(comparison.left);
    for (const auto& [input, sign] : comparison.sum) left += sign * double{value(input)};
    return holds_if(leads_by(left, value(comparison.right), comparison.offset, comparison.strict));
  };
  const auto join = [](Assertion::Kind kind, const std::vector<Holds>& parts) {
    const bool all = kind == Assertion::Kind::All;
    if (parts.empty()) return holds_if(all);
    return all ? *std::min_element(parts.begin(), parts.end())
               : *std::max_element(parts.begin(), parts.end());
  };
  return fold_assertion<Holds>(flattened(query.assertions.formula), query.model->graph.output_count,
                               leaf, join);
}

}  // namespace bnn
