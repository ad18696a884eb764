// What all engines have in common: they work on a circuit in slices, and can be resumed.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "lib/circuit/circuit.hpp"
#include "lib/query/answer.hpp"

namespace bnn::search {

// True once work should end. Several threads may ask at once.
using Stop = std::function<bool()>;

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
  double progress = 0;  // the fraction of the region that holds no witness
};

class Decider {
 public:
  virtual ~Decider() = default;
  // The finding does not depend on `threads`. After a stop or a decision, it is not called again.
  virtual Finding advance(Effort effort, int threads, const Stop& stop) = 0;
};

}  // namespace bnn::search
