#pragma once

#include <functional>

#include "lib/base/error.hpp"

namespace bnn::proof {

// How long work on a proof is watched and called off.
struct Monitor {
  std::function<bool()> stop;
  std::function<void(double fraction)> on_progress;

  bool stopped() const { return stop && stop(); }
  void fail_if_stopped() const {
    if (stopped()) fail("stopped by the time limit or an interrupt");
  }
  void report(double fraction) const {
    fail_if_stopped();
    if (on_progress) on_progress(fraction);
  }
};

}  // namespace bnn::proof
