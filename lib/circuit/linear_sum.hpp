#pragma once

#include <span>
#include <vector>

#include "lib/base/control.hpp"
#include "lib/circuit/circuit.hpp"

namespace bnn {

// A sum in its plainest form: one positive weight per variable, with no common divisor.
// The sum that it came from is offset + divisor * this.
struct LinearSum {
  std::vector<Term> terms;
  std::int64_t total = 0;
  std::int64_t offset = 0;
  std::int64_t divisor = 1;

  void assign_row(const Block& block, int row);
  void assign_terms(std::vector<Term> any_terms);

  // The bound on this sum that says the same as `bound` on the original; within 0..total + 1.
  std::int64_t reduced(std::int64_t bound) const;

  // Cuts down the weights that are larger than `this >= bound` can tell, and gives the bound that
  // then says the same. The link to the original sum is lost.
  std::int64_t saturate(std::int64_t bound);

  bool has_unit_weights() const { return total == std::ssize(terms); }

 private:
  void clear();
  void add(Lit lit, std::int64_t weight);
  void divide();
};

// Calls visit(sum, gates) for each row, in order.
template <typename Visit>
void for_each_row(const Block& block, Visit visit) {
  LinearSum sum;
  sum.terms.reserve(block.inputs.size());
  for (auto first = block.gates.begin(), last = first; first != block.gates.end(); first = last) {
    while (last != block.gates.end() && last->row == first->row) ++last;
    throw_if_stopped();
    sum.assign_row(block, first->row);
    visit(sum, std::span<const Gate>(first, last));
  }
}

template <typename Visit>
void for_each_row(const Circuit& circuit, Visit visit) {
  for (const Block& block : circuit.blocks) for_each_row(block, visit);
}

}  // namespace bnn
