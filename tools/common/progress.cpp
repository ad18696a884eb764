#include "tools/common/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace bnn {

namespace {
using ProgressClock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds kQuietStart{500};
constexpr std::chrono::milliseconds kRedrawPause{100};
constexpr int kBarCells = 30;
}  // namespace

ProgressBar::ProgressBar(std::string title)
    : title_(std::move(title)),
      next_(isatty(STDERR_FILENO) != 0 ? ProgressClock::now() + kQuietStart
                                       : ProgressClock::time_point::max()) {}

ProgressBar::~ProgressBar() { clear(); }

void ProgressBar::show(double fraction) {
  const auto now = ProgressClock::now();
  if (now < next_) return;
  next_ = now + kRedrawPause;
  fraction = fraction > 0 ? std::min(fraction, 1.0) : 0;
  const std::string bar(static_cast<std::size_t>(fraction * kBarCells), '#');
  const std::string line =
      fmt::format("\r{} [{:<{}}] {:3.0f}%\x1b[K", title_, bar, kBarCells, 100 * fraction);
  std::fputs(line.c_str(), stderr);
  visible_ = true;
}

void ProgressBar::clear() {
  if (visible_) std::fputs("\r\x1b[K", stderr);
  visible_ = false;
}

}  // namespace bnn
