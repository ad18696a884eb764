#pragma once

#include <cstddef>
#include <functional>
#include <optional>

#include "lib/base/control.hpp"

namespace bnn {

struct Task {
  std::size_t index = 0;
  int worker = 0;  // below the number of threads; no two tasks with one worker run at once
};

// Runs the tasks in order on several threads, and gives the lowest index that returned true. All
// tasks before that one ran to their end, unless the caller was stopped; later ones are stopped.
// Stopped ends one task, and any other exception all of them.
std::optional<std::size_t> first_success(std::size_t count, int threads,
                                         const std::function<bool(const Task&)>& run);

}  // namespace bnn
