#pragma once

#include <string>

namespace bnn {

// The processor, memory and system, for a run's row. It does not name the host.
const std::string& machine_text();

}  // namespace bnn
