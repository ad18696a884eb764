#pragma once

#include <algorithm>
#include <bit>
#include <string>
#include <vector>

#include "lib/circuit/literal.hpp"

namespace bnn::proof {

// Literals that hold, over a list of variables: one bit for each literal, by its code.
class Cube {
 public:
  Cube() = default;
  explicit Cube(std::size_t variables) : bits_((variables + 3) / 4, '\0') {}

  bool has(Lit lit) const { return (bits_[lit.code() / 8] >> lit.code() % 8 & 1) != 0; }
  void toggle(Lit lit) {
    bits_[lit.code() / 8] = static_cast<char>(bits_[lit.code() / 8] ^ 1 << lit.code() % 8);
  }

  // The clause that says that this cube does not hold; variable i of the cube is variables[i].
  std::vector<Lit> negation(const std::vector<Var>& variables) const {
    std::vector<Lit> clause;
    for (Var var; var.number < std::ssize(variables); ++var.number) {
      if (has(Lit(var))) clause.push_back(~Lit(variables[var.number]));
      if (has(~Lit(var))) clause.emplace_back(variables[var.number]);
    }
    return clause;
  }

  bool operator==(const Cube&) const = default;
  // Of two that set every variable: whether this has the first one in which they differ false.
  bool precedes(const Cube& other) const {
    const auto [own, others] = std::ranges::mismatch(bits_, other.bits_);
    if (own == bits_.end()) return false;
    return (*others >> std::countr_zero(static_cast<unsigned>(*own ^ *others)) & 1) != 0;
  }
  struct Hash {
    std::size_t operator()(const Cube& cube) const { return std::hash<std::string>()(cube.bits_); }
  };

 private:
  std::string bits_;
};

}  // namespace bnn::proof
