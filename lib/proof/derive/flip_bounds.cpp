#include "lib/proof/derive/flip_bounds.hpp"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "lib/circuit/sums.hpp"

namespace bnn::proof {

FlipBounds::FlipBounds(Prover& prover, Images& images, const Query& query)
    : prover_(prover),
      images_(images),
      most_flips_(query.limits.weight_flips),
      mute_(prover.new_variable()) {
  const pb::Outline& plain = prover.plain();
  std::set<std::int32_t> starts;
  const auto add_starts = [&](const Layer& layer) {
    for (const FlipRow& row : layer.flip_rows) starts.insert(row.first);
  };
  std::ranges::for_each(query.model->network.layers, add_starts);
  add_starts(query.model->network.head);
  auto next_start = starts.begin();
  for (const auto& [weight, flip] : plain.flips) {
    const auto before = std::exchange(next_start, starts.upper_bound(weight));
    if (rows_.empty() || before != next_start) rows_.emplace_back();
    rows_.back().flips.push_back(images.of(lit_of(flip)));
    flip_of_.emplace(lit_of(flip).var(), Flip{rows_.back().flips.back(), rows_.size() - 1});
  }
  std::map<Var, Flip> products;
  for (const pb::Outline::Gate& gate : plain.gates) {
    const pb::Inequality& implied = prover.at(gate.id);
    const bool is_conjunction = implied.terms.size() == 3 && implied.degree == 2;
    if (gate.step || !is_conjunction) continue;
    const auto flip = flip_of_.find(lit_of(implied.terms.front().literal).var());
    if (flip != flip_of_.end()) products.emplace(lit_of(gate.out).var(), flip->second);
  }
  flip_of_.merge(products);

  const Id limit = prover.pol(images.substituted(plain.flip_limit));
  whole_ = muted(limit);
  narrow(limit, rows_);
  if (limit != plain.flip_limit) prover.erase({{limit}});
  // A limit that has set flips from the start stays, for VeriPB to know those.
  const auto holds = [&](const auto& flip) { return prover.holds(lit_of(flip.second)); };
  if (prover.consequences({}) && std::ranges::count_if(plain.flips, holds) < most_flips_)
    prover.erase({{plain.flip_limit}});
}

// Propagation would visit the flip in every place of a convolution.
bool FlipBounds::link_product(const pb::Outline::Gate& gate) {
  const Lit out = lit_of(gate.out);
  const auto product = flip_of_.find(out.var());
  if (product == flip_of_.end()) return false;
  const Lit flip = product->second.image;
  std::optional<Lit> unit;
  for (const pb::Term& term : prover_.at(gate.id).terms) {
    if (images_.of(lit_of(term.literal)) == kTrue) unit = lit_of(term.literal);
  }
  if (!unit) return false;
  const Id if_true = prover_.pol(images_.substituted(gate.id).add_axiom(~*unit, 1).divide(2));
  images_.set(out, flip, if_true, prover_.pol(images_.substituted(gate.id + 1)));
  return true;
}

Id FlipBounds::restore() {
  if (!restored_) restored_ = prover_.pol(whole_);
  return *restored_;
}

// Each of the two allows one more flip while `mute_` is open. Their mean rounds to the limit.
Combination FlipBounds::muted(Id limit) {
  Combination mean;
  for (const Lit lit : {mute_, ~mute_})
    mean.add(prover_.pol(Combination().add(limit).add_axiom(lit, 1)));
  return mean.divide(2);
}

// By halves, since each step names the flips that it drops.
void FlipBounds::narrow(Id limit, std::span<Row> rows) {
  if (rows.size() == 1) {
    rows.front().limit = muted(limit);
    return;
  }
  const std::span<Row> lower = rows.first(rows.size() / 2), upper = rows.subspan(lower.size());
  for (const auto& [kept, dropped] : {std::pair(lower, upper), {upper, lower}}) {
    Combination part;
    part.add(limit);
    for (const Row& row : dropped) {
      for (const Lit flip : row.flips) part.add_axiom(flip, 1);
    }
    const Id narrower = prover_.pol(part);
    narrow(narrower, kept);
    prover_.erase({{narrower}});
  }
}

void FlipBounds::prove_chain(const DefinedCircuit& circuit) {
  std::set<Lit> others;
  for (const Row& row : rows_) others.insert(row.flips.begin(), row.flips.end());
  std::vector<Link> links;
  for (const Lit constraint : circuit.circuit.constraints) {
    const search::GateRow* row = circuit.row_of(circuit.in_proof(constraint));
    if (row == nullptr || row->sum.terms.size() != 2) continue;
    Link link{~row->sum.terms[0].lit ^ constraint.negated(),
              ~row->sum.terms[1].lit ^ constraint.negated()};
    if (!others.contains(link.flip)) std::swap(link.earlier, link.flip);
    if (others.erase(link.flip) != 0) links.push_back(link);
  }
  if (links.empty()) return;
  others.erase(links.front().earlier);
  Combination limit = whole_;
  for (const Lit flip : others) limit.add_axiom(flip, 1);
  prove_links(circuit, prover_.pol(limit), links);
}

// The limit is on the first link's `earlier` and on the flips of all. Again by halves.
void FlipBounds::prove_links(const DefinedCircuit& circuit, Id limit, std::span<const Link> links) {
  if (links.size() == 1) return;
  const std::size_t middle = links.size() / 2;
  Combination lower, upper;
  lower.add(limit);
  upper.add(limit);
  for (const Link& link : links.subspan(middle)) lower.add_axiom(link.flip, 1);
  // Each `earlier` implies the one before it or that one's flip, and these add up.
  for (const Link& link : links.subspan(1, middle)) upper.add(circuit.implied_by(link.earlier));
  const Id lower_limit = prover_.pol(lower), upper_limit = prover_.pol(upper);
  prover_.erase({{limit}});
  prove_links(circuit, lower_limit, links.first(middle));
  prove_links(circuit, upper_limit, links.subspan(middle));
}

// Each flip gains at most so much, and the limit on their number caps the gains.
bool FlipBounds::refute(Id id, Lit condition) {
  std::map<Lit, std::int64_t> gain_of;
  std::vector<std::pair<Clause, std::int64_t>> products;
  std::vector<Term> others;
  std::set<std::size_t> rows;
  std::int64_t reach = 0;
  for (const auto& [weight, literal] : prover_.at(id).terms) {
    const Lit lit = lit_of(literal), image = images_.of(lit);
    if (lit == ~condition) continue;
    const auto flip = flip_of_.find(lit.var());
    if (flip == flip_of_.end() || image.is_constant()) {
      others.push_back({image, weight});
      continue;
    }
    const Lit flipped = flip->second.image;
    rows.insert(flip->second.row);
    if (lit.negated()) {
      reach += weight;
      if (image == ~flipped) gain_of[flipped] -= weight;
    } else {
      gain_of[flipped] += weight;
      if (image != flipped) products.emplace_back(Clause{~image, flipped}, weight);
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
  bound.add(rows.size() == 1 ? rows_[*rows.begin()].limit : whole_, next);
  return prover_.refute_by(bound, condition, mark);
}

}  // namespace bnn::proof
