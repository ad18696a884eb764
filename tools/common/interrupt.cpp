#include "tools/common/interrupt.hpp"

#include <atomic>
#include <csignal>
#include <ctime>

#include "lib/base/control.hpp"

namespace bnn {

namespace {

std::atomic<std::time_t> first_interrupt = 0;

// timeout(1) signals the process and then its group, so a quick repeat counts as the same signal.
void note_interrupt(int signal) {
  const std::time_t now = std::time(nullptr);
  if (first_interrupt == 0) first_interrupt = now;
  Control::interrupt_all();
  if (now - first_interrupt < 2) return;
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = note_interrupt;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

}  // namespace bnn
