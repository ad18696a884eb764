#include "lib/proof/plain/translate.hpp"

#include <deque>

#include "lib/proof/plain/logits.hpp"
#include "lib/query/output_comparison.hpp"
#include "lib/query/region.hpp"

namespace bnn::pb {
namespace {

// This stops compiling when Query gains a member, which must then be translated or refused.
void refuse_unknown(const Query& query) {
  [[maybe_unused]] const auto& [property, model, other, images, labels, rival_labels, target, norm,
                                budget, mask, limits, images_to_fool, margin, ties, tolerance,
                                excluded, exclusion_cost, minimize, count, assertions,
                                feature_names, class_names] = query;
  [[maybe_unused]] const auto& [radii, orders, groups, patch, weight_flips] = limits;
  invariant(!minimize && count == Count::No);
}

// Each function gives a literal that may hold wherever some reading makes its statement true.
class Goal {
 public:
  Goal(Formula& formula, Inputs& inputs, const Query& query, const LogitWindows& windows)
      : formula_(formula), inputs_(inputs), query_(query), logits_(formula, windows) {}

  Literal is_reached() {
    if (query_.is_about_outputs()) return outputs_move();
    switch (query_.property) {
      case Property::Robustness:
      case Property::Inversion:
        return moves(evaluate(*query_.model, {}), 0);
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
    Evaluation& first = evaluate(*query_.model, {});
    if (query_.other) {
      Evaluation& second = evaluate(*query_.other, {.copy = 1, .side = 1, .twin = &first});
      logits_.compare_alike(first, formula_.any(second.logits_may_differ()));
    }
    return fold_assertion<Literal>(
        flattened(query_.assertions.formula), query_.model->graph.output_count,
        [&](const Comparison& comparison, bool decides) { return holds(comparison, decides); },
        [&](Assertion::Kind kind, const std::vector<Literal>& parts) {
          return kind == Assertion::Kind::All ? formula_.only_if_all(parts)
                                              : formula_.only_if_any(parts);
        });
  }

 private:
  Evaluation& evaluate(const Model& model, Evaluation::Place place) {
    return evaluations_.emplace_back(formula_, inputs_, model, place);
  }

  Literal beats(const Evaluation& of, ClassIndex winner, ClassIndex loser, double margin,
                bool strict) {
    const auto name = [&](ClassIndex chosen) {
      const std::optional<int> logit = of.model().logit_of(chosen);
      return logit ? Logits::Name{&of, *logit} : Logits::Name{};
    };
    return logits_.may_lead(name(winner), name(loser),
                            class_order(of.model().graph, margin, strict));
  }

  bool loses_tie(const Evaluation& of, ClassIndex chosen, ClassIndex other) const {
    const bool last_wins = of.model().graph.head == Head::LastTopClass;
    return query_.ties == Ties::First && (other < chosen) != last_wins;
  }

  Literal is(const Evaluation& of, ClassIndex chosen, double margin = 0) {
    std::vector<Literal> wins;
    for (ClassIndex other; other.value < of.model().class_count(); ++other.value) {
      if (other == chosen) continue;
      wins.push_back(beats(of, chosen, other, margin, margin == 0 && loses_tie(of, chosen, other)));
    }
    return formula_.only_if_all(wins);
  }

  Literal is_not(const Evaluation& of, ClassIndex chosen) {
    std::vector<Literal> losses;
    for (ClassIndex other; other.value < of.model().class_count(); ++other.value) {
      if (other != chosen)
        losses.push_back(beats(of, other, chosen, 0, loses_tie(of, other, chosen)));
    }
    return formula_.only_if_any(losses);
  }

  Literal moves(const Evaluation& of, int image) {
    return query_.target ? is(of, *query_.target) : is_not(of, query_.labels[image]);
  }

  Literal fools_enough() {
    std::vector<Literal> fooled;
    for (int image = 0; image < query_.images.size(); ++image) {
      if (query_.target == query_.labels[image]) continue;
      const Evaluation::Place place{.copy = image, .image = &query_.images[image]};
      fooled.push_back(moves(evaluate(*query_.model, place), image));
    }
    return formula_.only_if(Sum::of(fooled), query_.images_to_fool);
  }

  Literal outputs_move() {
    const bool is_local = query_.property == Property::Robustness;
    Evaluation& first =
        evaluate(*query_.model, {.fixed = is_local ? query_.images.data() : nullptr});
    Evaluation& second = evaluate(model_of(query_, 1),
                                  {.copy = 1, .side = has_pairs(query_) ? 1 : 0, .twin = &first});
    std::vector<Literal> cases;
    for (const Comparison& move : output_moves(query_)) cases.push_back(holds(move, false));
    const Literal moves = formula_.only_if_any(cases);
    if (first.model().graph.head != second.model().graph.head) return moves;
    return formula_.only_if_all({moves, formula_.only_if_any(second.logits_may_differ())});
  }

  // For monotonicity, the second class must be the lower one.
  Literal classes_differ(const Model& second_model, int side) {
    Evaluation& first = evaluate(*query_.model, {});
    Evaluation& second = evaluate(second_model, {.copy = 1, .side = side, .twin = &first});
    std::vector<Literal> cases, lower;
    for (ClassIndex top; top.value < query_.model->class_count(); ++top.value) {
      if (query_.traits().ordered) {
        cases.push_back(formula_.only_if_all({is(first, top), formula_.only_if_any(lower)}));
        lower.push_back(is(second, top));
        continue;
      }
      if (top == query_.target) continue;
      cases.push_back(
          formula_.only_if_all({is(first, top, query_.margin),
                                query_.target ? is(second, *query_.target) : is_not(second, top)}));
    }
    const Literal differ = formula_.only_if_any(cases);
    const Graph &one = query_.model->graph, &two = second_model.graph;
    if (query_.ties != Ties::First || one.head != two.head ||
        one.picks_from_softmax != two.picks_from_softmax)
      return differ;
    return formula_.only_if_all({differ, formula_.only_if_any(second.logits_may_differ())});
  }

  Literal holds(const Comparison& comparison, bool decides_top_class) {
    if (!comparison.sum.empty()) return inputs_.sum_may_hold(comparison);
    if ((comparison.left || comparison.right) && !compares_outputs(comparison))
      return input_holds(comparison);
    const std::optional<OutputOrder> order = order_of(query_, comparison);
    if (!order) return classes_hold(comparison);
    const auto name = [&](const std::optional<Operand>& operand) {
      return operand ? Logits::Name{&evaluations_.at(operand->side), operand->index}
                     : Logits::Name{};
    };
    const Literal leads = logits_.may_lead(name(comparison.left), name(comparison.right), *order);
    const std::optional<Operand> deep = may_underflow(comparison, *order, decides_top_class);
    if (!deep || order->strict) return leads;
    // An output that underflows ties with any lower one.
    std::vector<Literal> cases{leads};
    for (Operand other = {deep->kind, deep->side};
         other.index < model_of(query_, deep->side).graph.logit_count; ++other.index)
      cases.push_back(logits_.may_lead(name(other), name(deep), {kSoftmaxDepth, true}));
    return formula_.only_if_any(cases);
  }

  Literal input_holds(const Comparison& comparison) {
    const bool rises = comparison.left.has_value();
    const Operand operand = rises ? *comparison.left : comparison.right.value();
    const InputDomain& domain = query_.model->domain;
    const InputValue cut = first_left(domain.ranges[operand.index], [&](InputValue each) {
      const float value = domain.to_float(operand.index, each);
      return rises ? !leads_by(value, 0, comparison.offset, comparison.strict)
                   : leads_by(0, value, comparison.offset, comparison.strict);
    });
    const Literal reached = inputs_.reaches(operand.index, operand.side, cut);
    return rises ? reached : ~reached;
  }

  // The outputs are the numbers of classes.
  Literal classes_hold(const Comparison& comparison) {
    const auto numbers = [&](const std::optional<Operand>& operand) {
      if (!operand) return std::vector{kAlways};
      const Evaluation& of = evaluations_.at(operand->side);
      std::vector<Literal> all(of.model().class_count());
      for (int number = 0; number < all.size(); ++number) all[number] = is(of, {number});
      return all;
    };
    const std::vector<Literal> left = numbers(comparison.left), right = numbers(comparison.right);
    std::vector<Literal> cases;
    for (int a = 0; a < left.size(); ++a) {
      for (int b = 0; b < right.size(); ++b) {
        if (leads_by(a, b, comparison.offset, comparison.strict))
          cases.push_back(formula_.only_if_all({left[a], right[b]}));
      }
    }
    return formula_.only_if_any(cases);
  }

  Formula& formula_;
  Inputs& inputs_;
  const Query& query_;
  Logits logits_;
  std::deque<Evaluation> evaluations_;
};

}  // namespace

Outline translate(const Query& query, const LogitWindows& windows, FormulaSink& sink) {
  refuse_unknown(query);
  Formula formula(sink);
  Inputs inputs(formula, query);
  const Literal goal = Goal(formula, inputs, query, windows).is_reached();
  inputs.require_region();
  formula.clause({goal});
  return std::move(formula.outline);
}

}  // namespace bnn::pb
