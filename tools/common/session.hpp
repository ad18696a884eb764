#pragma once

#include <sys/types.h>

#include <set>

namespace bnn {

// The processes of one session, as /proc shows them now.
struct SessionUse {
  std::set<pid_t> groups;
  double cpu_seconds = 0;  // with that of the children that they have collected
};

SessionUse session_use(pid_t session);

}  // namespace bnn
