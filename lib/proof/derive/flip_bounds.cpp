#include "lib/proof/derive/flip_bounds.hpp"

#include <utility>
#include <vector>

#include "lib/circuit/sums.hpp"

namespace bnn::proof {

FlipBounds::FlipBounds(Prover& prover, const Images& images, int most_flips)
    : prover_(prover),
      images_(images),
      most_flips_(most_flips),
      limit_(prover.pol(images.substituted(prover.plain().flip_limit))) {
  std::map<Var, Lit> flips;
  for (const auto& [weight, flip] : prover.plain().flips)
    flips.emplace(lit_of(flip).var(), images.of(lit_of(flip)));
  flip_of_ = flips;
  for (const pb::Outline::Gate& gate : prover.plain().gates) {
    if (gate.step || prover.at(gate.id).terms.empty()) continue;
    const auto flip = flips.find(lit_of(prover.at(gate.id).terms.front().literal).var());
    if (flip != flips.end()) flip_of_.emplace(lit_of(gate.out).var(), flip->second);
  }
}

// Each flip gains at most so much, and the limit on their number caps the gains.
bool FlipBounds::refute(Id id, Lit condition) {
  std::map<Lit, std::int64_t> gain_of;
  std::vector<std::pair<Clause, std::int64_t>> products;
  std::vector<Term> others;
  std::int64_t reach = 0;
  for (const auto& [weight, literal] : prover_.at(id).terms) {
    const Lit lit = lit_of(literal), image = images_.of(lit);
    if (lit == ~condition) continue;
    const auto flip = flip_of_.find(lit.var());
    if (flip == flip_of_.end() || image.is_constant()) {
      others.push_back({image, weight});
    } else if (lit.negated()) {
      reach += weight;
      if (image == ~flip->second) gain_of[flip->second] -= weight;
    } else {
      gain_of[flip->second] += weight;
      if (image != flip->second) products.emplace_back(Clause{~image, flip->second}, weight);
    }
  }
  LinearSum rest;
  rest.assign_terms(std::move(others));
  std::vector<std::int64_t> gains(most_flips_ + 1);
  for (const auto& entry : gain_of) gains.push_back(entry.second);
  const std::int64_t largest = sum_of_largest(gains, most_flips_);
  const std::int64_t next = sum_of_largest(gains, most_flips_ + 1) - largest;
  if (reach + rest.offset + rest.divisor * rest.total + largest >= prover_.at(id).degree)
    return false;

  const Id mark = prover_.last_id();
  Combination bound = images_.substituted(id);
  for (const auto& [clause, weight] : products) bound.add(prover_.rup(clause), weight);
  return prover_.refute_by(bound.add(limit_, next), condition, mark);
}

}  // namespace bnn::proof
