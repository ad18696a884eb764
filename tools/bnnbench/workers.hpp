#pragma once

#include <functional>
#include <string>

namespace bnn {

// Does the jobs 0 to count - 1 on several threads, under a progress bar. The first exception keeps
// further jobs from starting, and is thrown again here.
void for_each_job(std::size_t count, int threads, const std::string& title,
                  const std::function<void(std::size_t)>& work);

}  // namespace bnn
