// How long work is limited, called off and watched. A Control governs the thread that made it for
// as long as it lives, inside the one that did so before. So loops at any depth ask the free
// functions below, and nothing has to be passed down to them.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <optional>
#include <stdexcept>

namespace bnn {

enum class StopCause { None, TimeLimit, Interrupt, Cancelled };

class Control {
 public:
  using Clock = std::chrono::steady_clock;
  struct Options {
    std::optional<double> seconds;  // from `start`
    Clock::time_point start = Clock::now();
    std::function<bool()> cancelled;                   // asked often, from any thread
    std::function<void(double fraction)> on_progress;  // in place of the outer one's
  };

  // A new thread names its starter's current() as `outer`.
  explicit Control(Options options, const Control* outer = current());
  Control(const Control&) = delete;
  Control& operator=(const Control&) = delete;
  ~Control();

  static const Control* current();
  // Stops all work in this process. A signal handler may call it.
  static void interrupt_all();
  // From any thread. A stop stays set, with its first cause.
  void stop(StopCause cause) const;

 private:
  friend StopCause stop_cause();
  friend std::optional<double> time_limit();
  friend void report_progress(double fraction);
  StopCause poll() const;

  Options options_;
  const Control *outer_, *previous_;
  mutable std::atomic<StopCause> cause_ = StopCause::None;
};

// Not an Error, which is a fault in the input.
class Stopped : public std::runtime_error {
 public:
  Stopped() : std::runtime_error("stopped by the time limit or an interrupt") {}
};

// Costs one look at the clock under a time limit, and next to nothing without.
StopCause stop_cause();
inline bool stopped() { return stop_cause() != StopCause::None; }
inline void throw_if_stopped() {
  if (stopped()) throw Stopped();
}
// The innermost limit as it was given, so that plans made from it can be repeated.
std::optional<double> time_limit();
void report_progress(double fraction);

}  // namespace bnn
