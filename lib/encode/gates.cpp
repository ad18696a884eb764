#include "lib/encode/gates.hpp"

#include <algorithm>

#include "lib/base/control.hpp"
#include "lib/base/error.hpp"

namespace bnn {
namespace {

void order(Lit& a, Lit& b) {
  const Lit low = std::min(a, b);
  b = std::max(a, b);
  a = low;
}

Lit following(Lit lit) { return Lit(Var{lit.var().number + 1}); }

// Three different variables, none of them the constant.
bool are_distinct(Lit a, Lit b, Lit c) {
  return !a.is_constant() && !b.is_constant() && !c.is_constant() && a.var() != b.var() &&
         a.var() != c.var() && b.var() != c.var();
}

// Negating all three inputs of an adder negates its outputs, so one gate serves both.
// Sorts the inputs, makes the first positive, and says whether that negated them.
bool normalize_triple(Lit& a, Lit& b, Lit& c) {
  order(a, b);
  order(b, c);
  order(a, b);
  const bool flip = a.negated();
  a = a ^ flip;
  b = b ^ flip;
  c = c ^ flip;
  return flip;
}

}  // namespace

Gates::Gates(std::int32_t variable_count, ClauseSink& sink)
    : sink_(sink), size_{variable_count}, memory_(variable_count) {}

Lit Gates::new_variable() {
  if (size_.variables >= kMostVariables) {
    fail("the formula needs over {} variables, more than solvers read", kMostVariables);
  }
  if (++size_.variables % 4096 == 0) throw_if_stopped();
  return Lit(memory_.add_variable());
}

std::pair<Lit, bool> Gates::find_or_add(const GateKey& key, int outputs) {
  if (const std::optional<Var> known = memory_.find(key)) return {Lit(*known), false};
  const Lit first = new_variable();
  memory_.remember(key, first.var());
  for (int output = 1; output < outputs; ++output) new_variable();
  return {first, true};
}

Lit Gates::and_gate(Lit a, Lit b) {
  order(a, b);
  if (a == kTrue || a == b) return b;
  if (a == kFalse || a == ~b) return kFalse;
  const auto [out, is_new] = find_or_add({GateKind::And, a, b}, 1);
  if (is_new) {
    add({~out, a});
    add({~out, b});
    add({out, ~a, ~b});
  }
  return out;
}

Lit Gates::counter_cell(Lit already, Lit last, Lit before) {
  if (already.is_constant() || before.is_constant() || already == before) {
    return or_gate(already, and_gate(last, before));
  }
  const auto [out, is_new] = find_or_add({GateKind::CounterCell, already, last, before}, 1);
  if (is_new) {
    add({out, ~already});
    add({out, ~last, ~before});
    add({~out, already, last});
    add({~out, before});
  }
  return out;
}

void Gates::define_majority(Lit out, Lit a, Lit b, Lit c) {
  for (const bool sign : {false, true}) {
    add({out ^ sign, ~a ^ sign, ~b ^ sign});
    add({out ^ sign, ~a ^ sign, ~c ^ sign});
    add({out ^ sign, ~b ^ sign, ~c ^ sign});
  }
}

Lit Gates::majority(Lit a, Lit b, Lit c) {
  if (!are_distinct(a, b, c)) return full_adder(a, b, c).carry;
  const bool flip = normalize_triple(a, b, c);
  const auto [out, is_new] = find_or_add({GateKind::Majority, a, b, c}, 1);
  if (is_new) define_majority(out, a, b, c);
  return out ^ flip;
}

Lit Gates::xor_gate(Lit a, Lit b) {
  const bool flip = a.negated() != b.negated();
  a = Lit(a.var());
  b = Lit(b.var());
  order(a, b);
  const auto [out, is_new] = find_or_add({GateKind::Xor, a, b}, 1);
  if (is_new) {
    add({out, ~a, b});
    add({out, a, ~b});
    add({~out, a, b});
    add({~out, ~a, ~b});
  }
  return out ^ flip;
}

Lit Gates::ite_gate(Lit condition, Lit then, Lit otherwise) {
  if (condition.negated()) return ite_gate(~condition, otherwise, then);
  if (then.negated()) return ~ite_gate(condition, ~then, ~otherwise);
  const auto [out, is_new] = find_or_add({GateKind::Ite, condition, then, otherwise}, 1);
  if (is_new) {
    add({out, ~condition, ~then});
    add({~out, ~condition, then});
    add({out, condition, ~otherwise});
    add({~out, condition, otherwise});
  }
  return out;
}

AdderBits Gates::lean_adder(Lit a, Lit b, Lit c) {
  if (!are_distinct(a, b, c)) return full_adder(a, b, c);
  const Lit split = xor_gate(a, b);
  if (split.var() == c.var()) return full_adder(a, b, c);
  const Lit carry = ite_gate(split, c, a);
  return {xor_gate(split, c), carry};
}

AdderBits Gates::half_adder(Lit a, Lit b) {
  order(a, b);
  if (a == kFalse) return {b, kFalse};
  if (a == kTrue) return {~b, b};
  if (a.var() == b.var()) return a == b ? AdderBits{kFalse, a} : AdderBits{kTrue, kFalse};
  const auto [carry, is_new] = find_or_add({GateKind::HalfAdder, a, b}, 2);
  const Lit sum = following(carry);
  if (is_new) {
    add({~carry, a});
    add({~carry, b});
    add({carry, ~a, ~b});
    add({~sum, a, b});
    add({~sum, ~carry});
    add({sum, carry, ~a});
    add({sum, carry, ~b});
  }
  return {sum, carry};
}

AdderBits Gates::full_adder(Lit a, Lit b, Lit c) {
  const bool flip = normalize_triple(a, b, c);
  if (a.var() == b.var())
    return a == b ? AdderBits{c ^ flip, a ^ flip} : AdderBits{~c ^ flip, c ^ flip};
  if (b.var() == c.var())
    return b == c ? AdderBits{a ^ flip, b ^ flip} : AdderBits{~a ^ flip, a ^ flip};
  if (a == kTrue) {
    const AdderBits rest = half_adder(~b, ~c);
    return {~rest.sum ^ flip, ~rest.carry ^ flip};
  }
  const auto [carry, is_new] = find_or_add({GateKind::FullAdder, a, b, c}, 2);
  const Lit sum = following(carry);
  if (is_new) {
    define_majority(carry, a, b, c);
    // Written with the carry, the sum's clauses are shorter and propagate more than a plain XOR's.
    for (const bool sign : {false, true}) {
      add({sum ^ sign, ~a ^ sign, ~b ^ sign, ~c ^ sign});
      for (const Lit input : {a, b, c}) add({sum ^ sign, carry ^ sign, ~input ^ sign});
    }
  }
  return {sum ^ flip, carry ^ flip};
}

void Gates::define_equal(Lit out, Lit value) {
  if (value.is_constant()) {
    add({out ^ (value == kFalse)});
    return;
  }
  add({out, ~value});
  add({~out, value});
}

void Gates::define_any(Lit out, std::span<const Term> terms, bool negate_terms) {
  long_clause_.assign({~out});
  for (const Term& term : terms) {
    add({out, ~term.lit ^ negate_terms});
    long_clause_.push_back(term.lit ^ negate_terms);
  }
  add(long_clause_);
}

}  // namespace bnn
