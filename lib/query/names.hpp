// The spellings in options, maps and reports. Stored files depend on them.
#pragma once

#include "lib/base/names.hpp"
#include "lib/query/answer.hpp"

namespace bnn {

template <>
inline constexpr Named<Norm> kNames<Norm>[] = {
    {Norm::Infinity, "inf"}, {Norm::Zero, "0"}, {Norm::One, "1"}, {Norm::Two, "2"}};
template <>
inline constexpr Named<Ties> kNames<Ties>[] = {{Ties::First, "first"}, {Ties::Violate, "violate"}};
template <>
inline constexpr Named<Count> kNames<Count>[] = {
    {Count::No, "no"}, {Count::Inputs, "inputs"}, {Count::Patterns, "patterns"}};
template <>
inline constexpr Named<KnifeEdges> kNames<KnifeEdges>[] = {
    {KnifeEdges::None, "none"}, {KnifeEdges::Sums, "sums"}, {KnifeEdges::All, "all"}};
template <>
inline constexpr Named<Verdict> kNames<Verdict>[] = {{Verdict::Unknown, "unknown"},
                                                     {Verdict::Sat, "sat"},
                                                     {Verdict::Unsat, "unsat"},
                                                     {Verdict::Optimum, "optimum"}};
template <>
inline constexpr Named<Evidence> kNames<Evidence>[] = {{Evidence::None, ""},
                                                       {Evidence::Claim, "claim"},
                                                       {Evidence::Engine, "engine"},
                                                       {Evidence::Proof, "proof"},
                                                       {Evidence::Witness, "witness"}};

}  // namespace bnn
