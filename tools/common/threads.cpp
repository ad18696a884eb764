#include "tools/common/threads.hpp"

#include <sched.h>

namespace bnn {

// Under a batch system, the machine has more cores than the job.
int read_threads(const Arguments& arguments) {
  cpu_set_t cores;
  const int available = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
  return static_cast<int>(arguments.integer("threads", 1, 1024).value_or(available));
}

}  // namespace bnn
