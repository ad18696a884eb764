#pragma once

namespace bnn {

// From now on SIGINT and SIGTERM stop every Control. A later repeat ends the process.
void catch_interrupts();

}  // namespace bnn
