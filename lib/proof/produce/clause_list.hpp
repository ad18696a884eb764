#pragma once

#include <span>
#include <vector>

#include "lib/circuit/literal.hpp"
#include "lib/proof/check/lrat_sink.hpp"

namespace bnn::proof {

// Clauses with their numbers in a proof.
class ClauseList {
 public:
  void add(ClauseId id, std::span<const Lit> clause) {
    lits_.insert(lits_.end(), clause.begin(), clause.end());
    ends_.push_back(lits_.size());
    ids_.push_back(id);
  }

  std::size_t size() const { return ids_.size(); }
  ClauseId id(std::size_t index) const { return ids_[index]; }
  std::span<const Lit> operator[](std::size_t index) const {
    return {lits_.data() + ends_[index], lits_.data() + ends_[index + 1]};
  }

 private:
  std::vector<Lit> lits_;
  std::vector<std::size_t> ends_ = {0};
  std::vector<ClauseId> ids_;
};

inline std::vector<std::int32_t> to_dimacs(std::span<const Lit> clause) {
  std::vector<std::int32_t> literals;
  literals.reserve(clause.size());
  for (const Lit lit : clause) literals.push_back(lit.dimacs());
  return literals;
}

}  // namespace bnn::proof
