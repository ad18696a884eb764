#include "lib/proof/derive/images.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace bnn::proof {

Images::Images(Prover& prover, const DefinedCircuit& circuit)
    : prover_(prover), circuit_(circuit) {}

Lit Images::of(Lit plain) const {
  const std::size_t number = plain.var().number;
  return number < images_.size() ? images_[number].lit ^ plain.negated() : plain;
}

void Images::set(Lit plain, Lit image, Id if_true, Id if_false) {
  for (Var var{static_cast<std::int32_t>(images_.size())}; var <= plain.var(); ++var.number)
    images_.push_back({Lit(var)});
  if (image.is_constant()) if_true = if_false = kTrivial;
  if (plain.negated()) std::swap(if_true, if_false);
  images_[plain.var().number] = {image ^ plain.negated(), if_true, if_false};
}

std::vector<Term> Images::terms_of(Id id, Lit condition) const {
  std::vector<Term> terms;
  terms.reserve(prover_.at(id).terms.size());
  for (const auto& [coefficient, literal] : prover_.at(id).terms) {
    if (lit_of(literal) != ~condition) terms.push_back({of(lit_of(literal)), coefficient});
  }
  return terms;
}

Combination Images::substituted(Id id) const {
  Combination sum;
  sum.add(id);
  for (const auto& [coefficient, literal] : prover_.at(id).terms) {
    if (literal.variable() >= images_.size()) continue;
    const Image& image = images_[literal.variable()];
    sum.add(literal.negated() ? image.if_false : image.if_true, coefficient);
  }
  return sum;
}

std::optional<Id> Images::imply(Id id, Lit from, Lit to, int most_cases) {
  // Propagation cannot compare two sums, and a vain try may run through the whole network.
  const bool is_open = prover_.consequences({}) && !prover_.holds(~from) && !prover_.holds(to);
  if (!(is_open && circuit_.needs_counting(to)) && prover_.follows({~from, to}))
    return prover_.rup({~from, to});
  const Id mark = prover_.last_id();
  const Id own = prover_.pol(substituted(id));
  Id other = circuit_.row_of(to) != nullptr ? circuit_.implied_by(~to) : own;
  if (const auto gate = adopted_.find(to.var()); gate != adopted_.end())
    other = prover_.pol(substituted(gate->second + (to.negated() ? 0 : 1)));
  const Id both = other == own ? own : cancel(prover_, own, other).value_or(own);
  std::optional<Id> lemma;
  if (prover_.follows({~from, to})) {
    lemma = prover_.rup({~from, to});
  } else {
    lemma = prover_.prove({~from, to}, literals_of(prover_, {both, own, other}), most_cases);
  }
  prover_.erase_after(mark, {lemma.value_or(kTrivial)});
  return lemma;
}

std::optional<Id> cancel(Prover& prover, Id first, Id second) {
  std::unordered_map<std::uint32_t, std::int64_t> opposite;
  opposite.reserve(prover.at(second).terms.size());
  for (const pb::Term& term : prover.at(second).terms)
    opposite.emplace((~term.literal).code, term.coefficient);
  std::optional<std::pair<std::int64_t, std::int64_t>> lightest;
  for (const pb::Term& term : prover.at(first).terms) {
    if (lightest && term.coefficient >= lightest->first) continue;
    if (const auto found = opposite.find(term.literal.code); found != opposite.end())
      lightest = {term.coefficient, found->second};
  }
  if (!lightest) return std::nullopt;
  const auto [own, other] = *lightest;
  const std::int64_t common = std::gcd(own, other);
  return prover.pol(Combination().add(first, other / common).add(second, own / common));
}

std::vector<Lit> literals_of(const Prover& prover, std::initializer_list<Id> ids) {
  std::vector<Lit> lits;
  for (const Id id : ids) {
    std::vector<pb::Term> terms = prover.at(id).terms;
    std::ranges::stable_sort(terms, std::greater(), &pb::Term::coefficient);
    for (const pb::Term& term : terms) lits.push_back(lit_of(term.literal));
  }
  return lits;
}

}  // namespace bnn::proof
