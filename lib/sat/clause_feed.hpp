#pragma once

#include <functional>
#include <optional>

#include "lib/encode/encode.hpp"
#include "lib/search/decider.hpp"

namespace bnn::search {

// Passes a circuit's clauses to a solver as DIMACS numbers, with 0 after each. Where it does not
// get to the end, it gives the finding to report: open after a stop, given up when too large.
std::optional<Finding> feed_clauses(const Circuit& circuit, Encoding encoding, const Stop& stop,
                                    const std::function<void(int)>& add);

// The free variables as a solver has set them.
Finding found_by_solver(std::shared_ptr<const Circuit> circuit, const char* source,
                        const std::function<bool(Var)>& holds);

std::vector<Var> free_variables(const Legend& legend);

}  // namespace bnn::search
