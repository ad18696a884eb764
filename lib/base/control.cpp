#include "lib/base/control.hpp"

#include <utility>

namespace bnn {
namespace {

thread_local const Control* innermost = nullptr;
std::atomic<bool> all_interrupted = false;

}  // namespace

Control::Control(Options options, const Control* outer)
    : options_(std::move(options)), outer_(outer), previous_(std::exchange(innermost, this)) {}

Control::~Control() { innermost = previous_; }

const Control* Control::current() { return innermost; }

void Control::interrupt_all() { all_interrupted = true; }

void Control::stop(StopCause cause) const {
  StopCause none = StopCause::None;
  cause_.compare_exchange_strong(none, cause);
}

StopCause Control::poll() const {
  if (cause_ != StopCause::None) return cause_;
  const StopCause outside = outer_ != nullptr ? outer_->poll()
                            : all_interrupted ? StopCause::Interrupt
                                              : StopCause::None;
  if (outside != StopCause::None) {
    stop(outside);
  } else if (options_.seconds &&
             Clock::now() - options_.start >= std::chrono::duration<double>(*options_.seconds)) {
    stop(StopCause::TimeLimit);
  } else if (options_.cancelled && options_.cancelled()) {
    stop(StopCause::Cancelled);
  }
  return cause_;
}

StopCause stop_cause() {
  if (innermost != nullptr) return innermost->poll();
  return all_interrupted ? StopCause::Interrupt : StopCause::None;
}

std::optional<double> time_limit() {
  for (const Control* control = innermost; control != nullptr; control = control->outer_) {
    if (control->options_.seconds) return control->options_.seconds;
  }
  return std::nullopt;
}

void report_progress(double fraction) {
  for (const Control* control = innermost; control != nullptr; control = control->outer_) {
    if (control->options_.on_progress) return control->options_.on_progress(fraction);
  }
}

}  // namespace bnn
