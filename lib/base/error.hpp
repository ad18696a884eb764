#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace bnn {

// A fault in the user's input. The message is one line: the place, what was found, what to do.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Error(fmt::format(message, std::forward<Args>(args)...));
}

[[noreturn]] void broken_invariant(const char* function, int line);

// Guards against our own bugs. It stays on in release builds: stopping beats a wrong verdict.
inline void invariant(bool holds, const char* function = __builtin_FUNCTION(),
                      int line = __builtin_LINE()) {
  if (!holds) broken_invariant(function, line);
}

}  // namespace bnn
