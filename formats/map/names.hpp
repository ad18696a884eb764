// How maps and reports spell each enumeration, in the order of its values.
#pragma once

#include <array>
#include <string_view>

namespace bnn::spelling {

template <std::size_t kSize>
using Names = std::array<std::string_view, kSize>;

inline constexpr std::string_view kMapFormat = "bnn2cnf-map";

inline constexpr Names<6> kProperty = {"robustness",  "global-robustness", "universal",
                                       "equivalence", "inversion",         "assertions"};
inline constexpr Names<4> kNorm = {"inf", "0", "1", "2"};
inline constexpr Names<2> kTies = {"first", "violate"};
inline constexpr Names<3> kCount = {"no", "inputs", "patterns"};
inline constexpr Names<3> kKnifeEdges = {"none", "sums", "all"};
inline constexpr Names<3> kDomain = {"integers", "floats", "grid"};
inline constexpr Names<2> kCoding = {"order", "binary"};
inline constexpr Names<2> kOperand = {"input", "output"};
inline constexpr Names<4> kGap = {"grid", "every-reading", "shard", "earlier-encoder"};
inline constexpr Names<5> kEvidence = {"", "claim", "engine", "proof", "witness"};
inline constexpr Names<4> kVerdict = {"unknown", "sat", "unsat", "optimum"};

template <std::size_t kSize, typename Enum>
std::string_view of(const Names<kSize>& names, Enum value) {
  return names.at(static_cast<std::size_t>(value));
}

}  // namespace bnn::spelling
