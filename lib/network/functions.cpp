#include "lib/network/functions.hpp"

#include "lib/base/error.hpp"
#include "lib/graph/exact_sum.hpp"

namespace bnn {
namespace {

using Trend = Functions::Trend;

Trend operator|(Trend a, Trend b) { return {a.rises || b.rises, a.falls || b.falls}; }
Trend reversed(Trend trend) { return {trend.falls, trend.rises}; }

Trend times(Trend trend, Range factor) {
  return (factor.high > 0 ? trend : Trend{}) | (factor.low < 0 ? reversed(trend) : Trend{});
}

}  // namespace

Functions::Functions() {
  terms_.number({kVariableCode});
  facts_.push_back({.bounds = kAllFloats, .trend = {.rises = true}, .is_affine = true, .slope = 1});
  constant(0);
}

FunctionId Functions::constant(float value) {
  const FunctionId id = terms_.number({kConstantCode, {std::bit_cast<std::int32_t>(value + 0.0F)}});
  if (id == facts_.size())
    facts_.push_back({.bounds = {value, value}, .spelling = Fingerprint().add(value)});
  return id;
}

FunctionId Functions::apply(Op op, const Operands& operands) {
  const auto [a, b, c] = operands;
  if (op == Op::Where && is_constant(a)) return value(a) != 0 ? b : c;
  if (is_constant(a) && is_constant(b) && is_constant(c)) {
    const float result = compute(op, value(a), value(b), value(c));
    if (std::isnan(result)) fail("it gives NaN");
    return constant(result);
  }
  const Relabelling relabelling = relabel(op, operands);
  const auto spelt_out = [&] {
    const FunctionId id = terms_.number({static_cast<std::int32_t>(op), operands});
    if (id < facts_.size()) return id;
    facts_.push_back(derive_facts(id));
    facts_[id].relabelling = relabelling;
    if (relabelling.step == kVariable && op >= Op::Sign && op <= Op::Equal) {
      facts_[id].relabelling = {id, {op == Op::Sign ? -1.0F : 0.0F, 0, 1}};
      first_spellings_.number(facts_[id].relabelling, [&] { return id; });
    }
    return id;
  };
  // Layers often take the sign of signs. That is the same neuron, with the same knife edge.
  return relabelling.step == kVariable ? spelt_out() : first_spellings_.get(relabelling, spelt_out);
}

Functions::Relabelling Functions::relabel(Op op, const Operands& operands) const {
  Relabelling result;
  for (const FunctionId operand : operands) {
    if (is_constant(operand)) continue;
    const FunctionId step = facts_[operand].relabelling.step;
    if (step == kVariable || (result.step != kVariable && result.step != step)) return {};
    result.step = step;
  }
  for (int i = 0; i < result.values.size(); ++i) {
    const auto at = [&](FunctionId id) {
      return is_constant(id) ? value(id) : facts_[id].relabelling.values[i];
    };
    const float a = at(operands[0]), b = at(operands[1]);
    result.values[i] = compute(op, a, b, at(operands[2])) + 0.0F;
    if (is_rounded(op) && (op == Op::Div || !is_exact(op, a, b, result.values[i]))) return {};
  }
  return result;
}

Functions::Facts Functions::derive_facts(FunctionId id) const {
  const auto [a, b, c] = operands(id);
  Facts facts{
      .bounds = compute_defined(op(id), facts_[a].bounds, facts_[b].bounds, facts_[c].bounds),
      .trend = derive_trend(id),
      .has_step = is_step(op(id)) || has_step(a) || has_step(b) || has_step(c),
      .depth = std::max({facts_[a].depth, facts_[b].depth, facts_[c].depth}) + 1};
  if (facts.depth > kDeepestFunction) {
    fail("it follows over {} elementwise operations in a row, which is the limit",
         kDeepestFunction);
  }
  if (const StraightThrough through = straight_through(id)) facts.trend = trend(through.step);
  if (facts.bounds.is_point()) facts.trend = {};
  facts.is_affine = op(id) == Op::Div ? is_affine(a) && is_constant(b) && value(b) != 0
                                      : op(id) < Op::Div && ((is_affine(a) && is_constant(b)) ||
                                                             (is_constant(a) && is_affine(b)));
  facts.spelling.add(terms_[id].code).add(spelling(a)).add(spelling(b)).add(spelling(c));
  derive_folding(id, facts);
  return facts;
}

void Functions::derive_folding(FunctionId id, Facts& facts) const {
  Folding& all = facts.folding;
  const auto include = [&](const Folding& more) {
    all = {std::max(all.rescalings, more.rescalings), std::max(all.width, more.width),
           std::min(all.least_bias, more.least_bias), std::max(all.most_bias, more.most_bias),
           std::min(all.bias_grain, more.bias_grain)};
  };
  for (const FunctionId operand : operands(id)) include(folding(operand));
  const auto [a, b, c] = operands(id);
  const Facts& line = facts_[is_constant(a) ? b : a];
  if (op(id) > Op::Div || line.slope == 0 || is_constant(a) == is_constant(b)) return;
  const float number = value(is_constant(a) ? a : b);
  if (op(id) == Op::Mul || op(id) == Op::Div) {
    if (number == 0 || (op(id) == Op::Div && is_constant(a))) return;
    facts.slope = op(id) == Op::Mul ? line.slope * number : line.slope / number;
    facts.bias = line.bias;
    all.rescalings += spread_of({&number, 1}).width() > 1 ? 1 : 0;
    all.width = std::max(all.width, std::fabs(facts.slope) / grain_of(facts.slope));
    return;
  }
  // Another formula gives this batch norm another scale, however round ours is.
  if (op(id) == Op::Shift && c != kZero) all.width = kInfinity;
  facts.slope = op(id) == Op::Sub && is_constant(a) ? -line.slope : line.slope;
  facts.bias = line.bias + (op(id) == Op::Sub ? -number : number) / line.slope;
  include({0, 1, facts.bias, facts.bias, grain_of(facts.bias)});
}

Trend Functions::derive_trend(FunctionId id) const {
  const Facts& a = facts_[operands(id)[0]];
  const Facts& b = facts_[operands(id)[1]];
  const Facts& c = facts_[operands(id)[2]];
  const Trend either = times(a.trend | b.trend, kAllFloats);
  switch (op(id)) {
    case Op::Sub:
      return a.trend | reversed(b.trend);
    case Op::Less:
    case Op::LessOrEqual:
      return reversed(a.trend) | b.trend;
    case Op::Mul:
      return times(a.trend, b.bounds) | times(b.trend, a.bounds);
    case Op::Div:
      return b.bounds.contains(0) ? either
                                  : times(a.trend, b.bounds) | times(reversed(b.trend), a.bounds);
    case Op::Abs:
      return times(a.trend, a.bounds);
    case Op::Pow:
      return a.bounds.low >= 0 && b.bounds.is_point() ? times(a.trend, b.bounds) : either;
    case Op::Equal:
      return either;
    case Op::Where: {
      const Range gain = compute_defined(Op::Sub, b.bounds, c.bounds, {});
      return times(times(a.trend, a.bounds), gain) | b.trend | c.trend;
    }
    default:
      return a.trend | b.trend;
  }
}

Functions::StraightThrough Functions::straight_through(FunctionId id) const {
  const auto is = [&](FunctionId part, Op wanted) {
    return is_operation(part) && op(part) == wanted;
  };
  for (const int side : {0, 1}) {
    if (is(id, Op::Add) && is(operands(id)[side], Op::Sub)) {
      const auto [step, x, unused] = operands(operands(id)[side]);
      if (x == operands(id)[1 - side] && has_step(step)) return {step, x, true};
    }
    if (is(id, Op::Sub) && is(operands(id)[0], Op::Add)) {
      const Operands& sum = operands(operands(id)[0]);
      if (sum[side] == operands(id)[1] && has_step(sum[1 - side]))
        return {sum[1 - side], sum[side]};
    }
  }
  return {};
}

std::vector<FunctionId> Functions::parts(FunctionId id) const {
  if (seen_.size() < facts_.size()) seen_.resize(2 * facts_.size());
  std::vector<FunctionId> found;
  found.reserve(32);
  const auto visit = [&](FunctionId part) {
    if (!seen_[part]) found.push_back(part);
    seen_[part] = true;
  };
  visit(kVariable);
  visit(id);
  for (std::size_t next = 0; next < found.size(); ++next) {
    if (!is_operation(found[next])) continue;
    for (const FunctionId operand : operands(found[next])) visit(operand);
  }
  for (const FunctionId part : found) seen_[part] = false;
  std::sort(found.begin(), found.end());
  return found;
}

FunctionId Functions::compose(FunctionId outer, FunctionId inner) {
  const std::vector<FunctionId> old = parts(outer);
  std::vector<FunctionId> renewed = old;
  renewed[0] = inner;
  for (std::size_t i = 1; i < old.size(); ++i) {
    if (!is_operation(old[i])) continue;
    Operands replaced = operands(old[i]);
    for (FunctionId& operand : replaced) {
      operand = renewed[std::lower_bound(old.begin(), old.end(), operand) - old.begin()];
    }
    renewed[i] = apply(op(old[i]), replaced);
  }
  return renewed.back();
}

}  // namespace bnn
