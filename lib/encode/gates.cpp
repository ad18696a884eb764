#include "lib/encode/gates.hpp"

#include <algorithm>

#include "lib/base/error.hpp"

namespace bnn {
namespace {

constexpr std::size_t kFirstTableSize = 1 << 12;
constexpr std::size_t kLargestTableSize = 1 << 20;

void order(Lit& a, Lit& b) {
  const Lit low = std::min(a, b);
  b = std::max(a, b);
  a = low;
}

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
    : sink_(sink), size_{variable_count}, table_(kFirstTableSize) {}

Lit Gates::new_variable() {
  if (size_.variables >= kMostVariables) {
    fail("the formula needs over {} variables, more than solvers read", kMostVariables);
  }
  return Lit(Var{static_cast<std::int32_t>(++size_.variables)});
}

Gates::Entry& Gates::slot(Kind kind, const Key& key) {
  const std::uint64_t hash = (key[0] * 0x9e3779b97f4a7c15 + key[1] * 0xc2b2ae3d27d4eb4f +
                              (key[2] + static_cast<std::uint32_t>(kind)) * 0xd6e8feb86659fd93);
  for (std::size_t index = hash >> 40;; ++index) {
    Entry& entry = table_[index & (table_.size() - 1)];
    if (entry.first_output == 0) return entry;
    if (entry.key[0] == key[0] && entry.key[1] == key[1] && entry.key[2] == key[2] &&
        entry.kind == kind) {
      return entry;
    }
  }
}

// At its largest the table starts afresh, which costs a little sharing and bounds the memory.
void Gates::make_room() {
  if (table_.size() == kLargestTableSize) {
    std::fill(table_.begin(), table_.end(), Entry{});
    entries_ = 0;
    return;
  }
  std::vector<Entry> old(table_.size() * 4);
  old.swap(table_);
  for (const Entry& entry : old) {
    if (entry.first_output != 0) slot(entry.kind, entry.key) = entry;
  }
}

std::pair<Lit, bool> Gates::find_or_add(Kind kind, const Key& key, int outputs) {
  if (entries_ * 8 >= table_.size() * 5) make_room();
  Entry& entry = slot(kind, key);
  if (entry.first_output != 0) return {Lit(Var{entry.first_output}), false};
  const Lit first = new_variable();
  for (int output = 1; output < outputs; ++output) new_variable();
  entry = {key, kind, first.var().number};
  ++entries_;
  return {first, true};
}

Lit Gates::both(Lit a, Lit b) {
  order(a, b);
  if (a == kTrue || a == b) return b;
  if (a == kFalse || a == ~b) return kFalse;
  const auto [out, is_new] = find_or_add(Kind::Both, {a.code(), b.code(), 0}, 1);
  if (is_new) {
    add({~out, a});
    add({~out, b});
    add({out, ~a, ~b});
  }
  return out;
}

Lit Gates::counter_cell(Lit already, Lit last, Lit before) {
  if (already.is_constant() || before.is_constant() || already == before) {
    return either(already, both(last, before));
  }
  const auto [out, is_new] =
      find_or_add(Kind::CounterCell, {already.code(), last.code(), before.code()}, 1);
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
  const auto [out, is_new] = find_or_add(Kind::Majority, {a.code(), b.code(), c.code()}, 1);
  if (is_new) define_majority(out, a, b, c);
  return out ^ flip;
}

Lit Gates::differ(Lit a, Lit b) {
  const bool flip = a.negated() != b.negated();
  a = Lit(a.var());
  b = Lit(b.var());
  order(a, b);
  const auto [out, is_new] = find_or_add(Kind::Differ, {a.code(), b.code(), 0}, 1);
  if (is_new) {
    add({out, ~a, b});
    add({out, a, ~b});
    add({~out, a, b});
    add({~out, ~a, ~b});
  }
  return out ^ flip;
}

Lit Gates::choose(Lit condition, Lit then, Lit otherwise) {
  if (condition.negated()) return choose(~condition, otherwise, then);
  if (then.negated()) return ~choose(condition, ~then, ~otherwise);
  const auto [out, is_new] =
      find_or_add(Kind::Choose, {condition.code(), then.code(), otherwise.code()}, 1);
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
  const Lit split = differ(a, b);
  if (split.var() == c.var()) return full_adder(a, b, c);
  const Lit carry = choose(split, c, a);
  return {differ(split, c), carry};
}

AdderBits Gates::half_adder(Lit a, Lit b) {
  order(a, b);
  if (a == kFalse) return {b, kFalse};
  if (a == kTrue) return {~b, b};
  if (a.var() == b.var()) return a == b ? AdderBits{kFalse, a} : AdderBits{kTrue, kFalse};
  const auto [carry, is_new] = find_or_add(Kind::HalfAdder, {a.code(), b.code(), 0}, 2);
  const Lit sum = following(carry, 1);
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
  const auto [carry, is_new] = find_or_add(Kind::FullAdder, {a.code(), b.code(), c.code()}, 2);
  const Lit sum = following(carry, 1);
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
