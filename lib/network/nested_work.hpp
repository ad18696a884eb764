// The limit on the work of writing out sums of sums.
#pragma once

#include <cstdint>

#include "lib/graph/program.hpp"

namespace bnn {

// In multiplications.
void check_nested_work(std::int64_t work);

// Refuses at once a program in which a single such sum is over the limit.
void check_nested_work(const Program& program);

}  // namespace bnn
