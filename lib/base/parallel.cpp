#include "lib/base/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace bnn {

std::optional<std::size_t> first_success(std::size_t count, int threads,
                                         const std::function<bool(const Task&)>& run) {
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> end = count;
  const auto end_at = [&](std::size_t index) {
    std::size_t seen = end;
    while (index < seen && !end.compare_exchange_weak(seen, index)) {
    }
  };
  const auto work = [&, outer = Control::current()](int worker) {
    Task task{0, worker};
    try {
      for (task.index = next++; task.index < end; task.index = next++) {
        const Control control({.cancelled = [&] { return task.index >= end; }}, outer);
        throw_if_stopped();
        if (run(task)) end_at(task.index);
      }
    } catch (const Stopped&) {
      return;  // and so would every later task be
    } catch (...) {
      end_at(0);
      throw;
    }
  };
  std::vector<std::future<void>> others;
  for (int worker = 1; worker < std::min<std::size_t>(threads, count); ++worker) {
    others.push_back(std::async(std::launch::async, work, worker));
  }
  work(0);
  for (std::future<void>& other : others) other.get();
  return end < count ? std::optional<std::size_t>(end) : std::nullopt;
}

}  // namespace bnn
