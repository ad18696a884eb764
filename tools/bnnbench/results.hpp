// A family's runs, each judged by all that is known of its query.
#pragma once

#include "tools/bnnbench/family.hpp"

namespace bnn {

// The journal's runs. A claim that a witness refutes is marked as wrong, and one that nothing
// confirms as unchecked. Runs that minimize get their score.
Rows judged_results(const Family& family);

// Writes them as results.csv.
void publish_results(const Family& family);

}  // namespace bnn
