#pragma once

#include <cstddef>
#include <functional>
#include <optional>

#include "lib/search/decider.hpp"

namespace bnn::search {

struct Task {
  std::size_t index = 0;
  int worker = 0;  // below the number of threads; no two tasks with one worker run at once
  Stop stop;       // also true once an earlier task has succeeded
};

// Runs the tasks in order on several threads, and gives the lowest index that returned true. All
// tasks before that one ran to their end, unless `stop` holds. An exception ends every task.
std::optional<std::size_t> first_success(std::size_t count, int threads, const Stop& stop,
                                         const std::function<bool(const Task&)>& run);

}  // namespace bnn::search
