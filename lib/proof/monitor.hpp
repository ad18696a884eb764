#pragma once

#include <functional>

#include "lib/base/error.hpp"

namespace bnn::proof {

// How long work on a proof is watched and called off.
struct Monitor {
  std::function<bool()> stop;
  std::function<void(double fraction)> on_progress;

  bool stopped() const { return stop && stop(); }
  void report(double fraction) const {
    if (stopped()) fail("the time limit or an interrupt came before the proof was complete");
    if (on_progress) on_progress(fraction);
  }
};

}  // namespace bnn::proof
