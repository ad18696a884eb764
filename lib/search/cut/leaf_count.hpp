// Counts the inputs below a node of the search tree once only first-layer gates are left to
// justify.
#pragma once

#include <boost/multiprecision/cpp_int.hpp>
#include <optional>

#include "lib/search/cut/slacks.hpp"

namespace bnn::search {

using BigCount = boost::multiprecision::cpp_int;

// What one state of a choice counts for.
enum class Weighing { Once, ByCellSize };

// Nothing while those gates have too many partial sums to tabulate.
std::optional<BigCount> count_below(const Circuit& circuit, const SlackTables& tables,
                                    const Slacks& state, Weighing weighing, Effort& effort);

}  // namespace bnn::search
