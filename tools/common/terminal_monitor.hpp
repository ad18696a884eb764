#pragma once

#include "lib/proof/monitor.hpp"
#include "tools/common/interrupt.hpp"
#include "tools/common/progress.hpp"

namespace bnn {

// Shows progress, and turns Ctrl-C into an error, which removes the large temporary files.
inline proof::Monitor terminal_monitor(ProgressBar& bar) {
  return {[&interrupted = catch_interrupts()] { return interrupted.load(); },
          [&bar](double fraction) { bar.show(fraction); }};
}

}  // namespace bnn
