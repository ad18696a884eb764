#include "lib/encode/tabulator.hpp"

#include <algorithm>

namespace bnn {
namespace {

// Any gate of six operands, and lopsided ones of a few more.
constexpr std::size_t kMostOperands = 8;
constexpr std::size_t kMostOperandClauses = 40;
// Wider groups save conflicts, and lose that time again in a solver's preprocessing.
constexpr std::size_t kWidestGroup = 6;

// The clauses by which each conjunction implies `out`.
void add_cover(Gates& gates, Lit out, const Cover& cover) {
  std::vector<Lit> clause;
  for (const std::vector<Lit>& conjunction : cover) {
    clause.assign({out});
    for (const Lit lit : conjunction) clause.push_back(~lit);
    gates.add(clause);
  }
}

// The digits are in order, and with the `certain` ones they add up to the terms.
void explain_group(Commentary& listener, const TermGroup& group, const Unary& digits,
                   std::int64_t certain) {
  listener.table(group.support);
  std::vector<Term> difference = group.terms;
  for (std::size_t i = 0; i < digits.size(); ++i) {
    if (i > 0) listener.implies(digits[i], digits[i - 1]);
    difference.push_back({digits[i], -1});
  }
  listener.rewritten(difference, {certain, certain}, 1);
}

struct Covers {
  Cover holding, failing;

  void define(Gates& gates, Lit out) const {
    add_cover(gates, out, holding);
    add_cover(gates, ~out, failing);
  }
};

std::optional<Covers> covers_of(const TruthTable& table, const Support& support, std::size_t most) {
  std::optional<Cover> holding = prime_cover(table, support, most);
  if (!holding) return std::nullopt;
  std::optional<Cover> failing = prime_cover(~table, support, most - holding->size());
  if (!failing) return std::nullopt;
  return Covers{std::move(*holding), std::move(*failing)};
}

}  // namespace

bool define_by_operands(Gates& gates, Lit out, const LinearSum& sum, std::int64_t bound) {
  if (sum.terms.size() > kMostOperands) return false;
  Support support;
  for (const Term& term : sum.terms) support.push_back(term.lit.var());
  std::vector<TruthTable> tables(support.size());
  std::vector<const TruthTable*> operands(support.size());
  for (int i = 0; i < std::ssize(support); ++i) {
    tables[i] = variable_table(i, support);
    operands[i] = &tables[i];
  }
  const auto covers =
      covers_of(threshold_table(sum.terms, operands, bound), support, kMostOperandClauses);
  if (covers) covers->define(gates, out);
  return covers.has_value();
}

Tabulator::Tabulator(const Circuit& circuit, const CircuitShape& shape, Gates& gates)
    : gates_(gates), cones_(circuit, shape) {
  for (Var var; var.number <= circuit.variable_count; ++var.number) replacements_.emplace_back(var);
}

void Tabulator::replace_operands(LinearSum& sum) const {
  const auto stays = [&](const Term& term) { return replacement(term.lit) == term.lit; };
  if (std::all_of(sum.terms.begin(), sum.terms.end(), stays)) return;
  const std::int64_t offset = sum.offset;
  const std::int64_t divisor = sum.divisor;
  for (Term& term : sum.terms) term.lit = replacement(term.lit);
  sum.assign_terms(sum.terms);
  sum.offset = offset + divisor * sum.offset;
  sum.divisor *= divisor;
}

std::optional<Lit> Tabulator::literal_for(TruthTable table, const Support& support,
                                          std::size_t most_clauses, std::optional<Lit> out) {
  // One of a function and its negation stands for both.
  const bool negated = (table[0] & 1) != 0;
  if (negated) table = ~table;
  const std::optional<Covers> covers = covers_of(table, support, most_clauses);
  if (!covers) return std::nullopt;
  const Cover& holding = covers->holding;
  if (holding.empty()) return Lit::constant(negated);
  if (holding.size() == 1 && holding[0].size() == 1) return holding[0][0] ^ negated;
  const auto [entry, is_new] = known_.try_emplace(holding);
  if (is_new) {
    entry->second = out ? *out ^ negated : gates_.new_variable();
    covers->define(gates_, entry->second);
  }
  return entry->second ^ negated;
}

bool Tabulator::define(Var out, const LinearSum& sum, std::int64_t bound, double most_clauses) {
  std::optional<Lit> value;
  if (bound == 0 || bound > sum.total) {
    value = Lit::constant(bound == 0);
  } else if (const Support* support = cones_.add(out, sum, bound)) {
    Commentary* const listener = gates_.commentary();
    if (listener != nullptr) listener->table(*support);
    value = literal_for(cones_.table(out, *support), *support,
                        static_cast<std::size_t>(most_clauses), Lit(out));
    if (listener != nullptr && !value) listener->table({});
  }
  if (!value || *value == Lit(out)) return value.has_value();
  gates_.define_equal(Lit(out), *value);
  if (value->var().number >= std::ssize(replacements_)) return true;
  replacements_[out.number] = *value;
  if (Commentary* listener = gates_.commentary()) listener->replaced(out, *value);
  return true;
}

std::vector<Lit> Tabulator::count(const LinearSum& sum, Bounds bounds) {
  std::vector<Term> lone_terms;
  std::vector<Unary> partial_sums;
  std::vector<std::int64_t> lowered(bounds.begin(), bounds.end());
  for (const TermGroup& group : cones_.group(sum.terms, kWidestGroup)) {
    if (group.terms.size() == 1) {
      lone_terms.push_back(group.terms.front());
      continue;
    }
    std::int64_t total = 0;
    for (const Term& term : group.terms) total += term.weight;
    Unary digits;
    std::int64_t certain = 0;
    for (std::int64_t value = 1; value <= total; ++value) {
      const Lit digit =
          literal_for(cones_.table(group.terms, value, group.support), group.support, SIZE_MAX)
              .value();
      if (digit == kFalse) break;
      if (digit != kTrue) {
        digits.push_back(digit);
      } else {
        ++certain;
      }
    }
    for (std::int64_t& bound : lowered) bound -= certain;
    if (Commentary* listener = gates_.commentary())
      explain_group(*listener, group, digits, certain);
    partial_sums.push_back(std::move(digits));
  }
  std::sort(lone_terms.begin(), lone_terms.end());
  return add_in_unary(gates_, std::move(lone_terms), std::move(partial_sums), lowered);
}

}  // namespace bnn
