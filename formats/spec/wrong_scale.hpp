// A network that gets its inputs on a wrong scale looks robust. The scale of its training shows in
// the thresholds and batch norm of its first layer.
#pragma once

#include <optional>

#include "lib/network/model.hpp"

namespace bnn {

// The directions that are to be judged. A constant network is wrong in any case.
struct ScaleDoubts {
  bool too_large = true;
  bool too_small = true;
};

struct WrongScale {
  enum class Kind { Constant, TooLarge, TooSmall };

  Kind kind = Kind::Constant;
  // The domain with another scaling, on which the network was tried and found right.
  std::optional<InputDomain> remedy;
};

// For a domain of integers. Empty if the scale is right, or if the network does not tell.
std::optional<WrongScale> find_wrong_scale(const Model& model, ScaleDoubts doubts = {});

}  // namespace bnn
