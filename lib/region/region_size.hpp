#pragma once

#include <string>

#include "lib/circuit/legend.hpp"
#include "lib/circuit/norm.hpp"
#include "lib/region/limits.hpp"

namespace bnn {

// How many inputs, pairs or patterns a counting query ranges over, in decimal; exclusions are not
// taken off. The legend is that of the query's circuit.
std::string region_size(const Legend& legend, bool pairs, Norm norm,
                        std::optional<std::int64_t> budget, const Limits& limits = {});

}  // namespace bnn
