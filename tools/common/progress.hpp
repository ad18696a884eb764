#pragma once

#include <chrono>
#include <string>

#include "lib/base/control.hpp"

namespace bnn {

// A bar on standard error. It shows only on a terminal and only once the job has taken a moment,
// and it clears itself.
class ProgressBar {
 public:
  explicit ProgressBar(std::string title);
  ~ProgressBar();

  // Shows the progress of this thread's work for as long as the result lives.
  [[nodiscard]] Control follow() {
    return Control({.on_progress = [this](double fraction) { show(fraction); }});
  }
  void show(double fraction);
  void clear();

 private:
  std::string title_;
  std::chrono::steady_clock::time_point next_;
  bool visible_ = false;
};

}  // namespace bnn
