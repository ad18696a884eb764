#include "tools/bnnbench/workers.hpp"

#include <mutex>

#include "lib/base/error.hpp"
#include "lib/base/parallel.hpp"
#include "tools/common/progress.hpp"

namespace bnn {

void for_each_job(std::size_t count, int threads, const std::string& title,
                  const std::function<void(std::size_t)>& work) {
  ProgressBar progress(title);
  std::mutex mutex;
  std::size_t done = 0;
  first_success(count, threads, [&](const Task& task) {
    work(task.index);
    const std::lock_guard lock(mutex);
    progress.show(static_cast<double>(++done) / static_cast<double>(count));
    return false;
  });
  if (stopped()) fail("interrupted; finished work is kept");
}

}  // namespace bnn
