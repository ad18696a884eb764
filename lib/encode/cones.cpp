#include "lib/encode/cones.hpp"

#include <algorithm>
#include <iterator>

namespace bnn {
namespace {

constexpr std::size_t kWidestTable = 16;
// Two dense layers, or several sparse ones.
constexpr std::int64_t kLargestCone = 4096;
// Terms times words, for the whole circuit: some tenths of a second.
constexpr std::int64_t kMostTableWork = std::int64_t{1} << 26;

// A term looks for its group among so many of the newest.
constexpr std::size_t kMostGroupsTried = 128;

Support union_of(const Support& a, const Support& b) {
  Support both;
  std::set_union(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(both));
  return both;
}

}  // namespace

Cones::Cones(const Circuit& circuit, const CircuitShape& shape)
    : shape_(shape), cones_(circuit.variable_count + 1) {
  for (const Var var : circuit.legend.free_variables()) cones_[var.number].support = {var};
  for (const Var var : shape.cut) cones_[var.number].support = {var};
}

const Support* Cones::add(Var out, const LinearSum& sum, std::int64_t bound) {
  Cone& added = cones_[out.number];
  if (!shape_.is_hidden[out.number] || !added.support.empty() || work_ > kMostTableWork)
    return nullptr;
  Support support;
  std::int64_t size = 0;
  for (const Term& term : sum.terms) {
    support = union_of(support, cone(term).support);
    size += 1 + cone(term).size;
    if (cone(term).support.empty() || support.size() > kWidestTable || size > kLargestCone)
      return nullptr;
  }
  added = {std::move(support), sum.terms, bound, size};
  return &added.support;
}

// The widest terms go first, each to the group with which it shares most.
std::vector<TermGroup> Cones::group(const std::vector<Term>& terms, std::size_t widest) const {
  std::vector<Term> by_width = terms;
  std::stable_sort(by_width.begin(), by_width.end(), [&](const Term& a, const Term& b) {
    return cone(a).support.size() > cone(b).support.size();
  });
  std::vector<TermGroup> groups;
  for (const Term& term : by_width) {
    const Support& own = cone(term).support;
    TermGroup* best = nullptr;
    std::ptrdiff_t most_shared = 0;
    for (TermGroup& other : std::span(groups).last(std::min(groups.size(), kMostGroupsTried))) {
      const auto shared = std::count_if(own.begin(), own.end(), [&](Var var) {
        return std::binary_search(other.support.begin(), other.support.end(), var);
      });
      if (shared <= most_shared || own.size() + other.support.size() - shared > widest) continue;
      best = &other;
      most_shared = shared;
    }
    if (best == nullptr || work_ > kMostTableWork) best = &groups.emplace_back();
    best->terms.push_back(term);
    best->support = union_of(best->support, own);
  }
  std::stable_sort(groups.begin(), groups.end(),
                   [](const TermGroup& a, const TermGroup& b) { return a.support < b.support; });
  return groups;
}

const TruthTable& Cones::table(Var gate, const Support& support) {
  if (support != support_) {
    support_ = support;
    tables_.clear();
    for (int i = 0; i < std::ssize(support); ++i) tables_[support[i]] = variable_table(i, support);
  }
  if (const auto known = tables_.find(gate); known != tables_.end()) return known->second;
  const Cone& defined = cones_[gate.number];
  return tables_.emplace(gate, table(defined.terms, defined.bound, support)).first->second;
}

TruthTable Cones::table(const std::vector<Term>& terms, std::int64_t bound,
                        const Support& support) {
  std::vector<const TruthTable*> operands;
  operands.reserve(terms.size());
  for (const Term& term : terms) operands.push_back(&table(term.lit.var(), support));
  work_ += std::ssize(terms) * std::ssize(*operands.front());
  return threshold_table(terms, operands, bound);
}

}  // namespace bnn
