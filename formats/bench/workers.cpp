#include "formats/bench/workers.hpp"

#include <sched.h>

#include <exception>
#include <mutex>
#include <thread>

#include "formats/io/progress.hpp"

namespace bnn {

int read_threads(const Arguments& arguments) {
  cpu_set_t cores;
  const int available = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
  return static_cast<int>(arguments.integer("threads", 1, 1024).value_or(available));
}

void for_each_job(std::size_t count, int threads, const std::string& title,
                  const std::function<void(std::size_t)>& work) {
  ProgressBar progress(title);
  std::mutex mutex;
  std::size_t next = 0, done = 0;
  std::exception_ptr failure;
  const auto take_jobs = [&] {
    std::unique_lock lock(mutex);
    while (next < count && !failure) {
      const std::size_t job = next++;
      lock.unlock();
      try {
        work(job);
        lock.lock();
      } catch (...) {
        lock.lock();
        if (!failure) failure = std::current_exception();
      }
      progress.show(static_cast<double>(++done) / static_cast<double>(count));
    }
  };
  {
    std::vector<std::jthread> helpers;
    while (helpers.size() + 1 < std::min<std::size_t>(threads, count))
      helpers.emplace_back(take_jobs);
    take_jobs();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace bnn
