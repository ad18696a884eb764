// What all engines have in common: they work on a circuit in slices, and can be resumed.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "lib/base/control.hpp"
#include "lib/circuit/circuit.hpp"
#include "lib/query/answer.hpp"

namespace bnn::search {

// Work, in about a nanosecond of one core. It is counted and never timed, so that a run can be
// repeated on any machine.
using Effort = std::int64_t;
inline constexpr Effort kMillisecond = 1'000'000;

struct Finding {
  enum class Kind { Open, Found, Refuted, GaveUp };

  Kind kind = Kind::Open;
  std::string source;
  std::string note;  // why it gave up
  // Found: the circuit in whose numbering the assignment sets the free variables.
  std::shared_ptr<const Circuit> circuit;
  Assignment assignment;
  Evidence evidence = Evidence::Engine;
  double progress = 0;  // the share of the work towards a refutation that is done

  static Finding found(const char* source, std::shared_ptr<const Circuit> circuit,
                       Assignment assignment) {
    return {Kind::Found, source, "", std::move(circuit), std::move(assignment)};
  }
};

class Decider {
 public:
  virtual ~Decider() = default;
  // The finding does not depend on `threads`. After a stop it gives an open finding or throws
  // Stopped; after that or a decision, it is not called again.
  virtual Finding advance(Effort effort, int threads) = 0;
};

}  // namespace bnn::search
