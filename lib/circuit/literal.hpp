#pragma once

#include <compare>
#include <cstdint>

namespace bnn {

// Numbered from 1, as in DIMACS. Variable 0 is the constant true.
struct Var {
  std::int32_t number = 0;
  auto operator<=>(const Var&) const = default;
};

// The most that Kissat reads.
inline constexpr std::int32_t kMostVariables = (1 << 30) - 1;

class Lit {
 public:
  constexpr Lit() = default;
  constexpr explicit Lit(Var var) : code_(2 * static_cast<std::uint32_t>(var.number)) {}

  static constexpr Lit constant(bool value) { return Lit() ^ !value; }
  static constexpr Lit from_dimacs(std::int32_t number) {
    return Lit(Var{number < 0 ? -number : number}) ^ (number < 0);
  }

  constexpr Var var() const { return Var{static_cast<std::int32_t>(code_ >> 1)}; }
  constexpr bool negated() const { return (code_ & 1) != 0; }
  constexpr bool is_constant() const { return code_ < 2; }
  constexpr std::uint32_t code() const { return code_; }
  constexpr std::int32_t dimacs() const { return negated() ? -var().number : var().number; }

  constexpr Lit operator^(bool negate) const {
    Lit result;
    result.code_ = code_ ^ static_cast<std::uint32_t>(negate);
    return result;
  }
  constexpr Lit operator~() const { return *this ^ true; }
  auto operator<=>(const Lit&) const = default;

 private:
  std::uint32_t code_ = 0;
};

inline constexpr Lit kTrue = Lit::constant(true);
inline constexpr Lit kFalse = Lit::constant(false);

// Adds `weight` to a sum when `lit` holds.
struct Term {
  Lit lit;
  std::int64_t weight = 1;
  auto operator<=>(const Term&) const = default;
};

}  // namespace bnn
