// Long work without the interpreter's lock, which Ctrl-C still ends.
#pragma once

#include <pybind11/pybind11.h>

#include <atomic>
#include <chrono>
#include <future>

#include "lib/base/control.hpp"

namespace bnn::python {

// Python runs signal handlers only in its main thread, so the work gets another and this one
// watches. What a handler raises stops the work, and is then raised here.
template <typename Work>
auto unlocked(Work work) {
  constexpr std::chrono::milliseconds kPause{50};
  std::atomic<bool> cancelled = false;
  auto result = std::async(std::launch::async, [&] {
    const Control control({.cancelled = [&] { return cancelled.load(); }}, nullptr);
    return work();
  });
  const auto is_done = [&] {
    const pybind11::gil_scoped_release release;
    if (cancelled) result.wait();
    return result.wait_for(kPause) == std::future_status::ready;
  };
  while (!is_done()) cancelled = PyErr_CheckSignals() != 0;
  if (cancelled) throw pybind11::error_already_set();
  return result.get();
}

}  // namespace bnn::python
