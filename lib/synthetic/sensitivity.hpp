#pragma once

#include <optional>

#include "lib/synthetic/blueprint.hpp"

namespace bnn::synthetic {

// A bound on how much flips of so many inputs can raise the last output of a dense network: from
// the image, or without one from any input.
std::int64_t most_gain(const Blueprint& network, const std::optional<Point>& image,
                       std::int64_t flips);

}  // namespace bnn::synthetic
