#pragma once

#include <atomic>

namespace bnn {

// From now on SIGINT and SIGTERM set the returned flag. A later repeat ends the process.
std::atomic<bool>& catch_interrupts();

}  // namespace bnn
