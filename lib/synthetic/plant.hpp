// Networks with an answer built in.
#pragma once

#include "lib/base/random.hpp"
#include "lib/synthetic/blueprint.hpp"

namespace bnn::synthetic {

// Draws an input, and rewires the last output: its class wins only where the last hidden layer
// differs from its pattern on that input in at most `slack` neurons. The input is uniform and no
// hidden weight or threshold depends on it, so no fixed phase leans towards it.
Point plant_witness(Blueprint& network, std::int64_t slack, Random& random);

// Whether the input has the class that plant_witness rewired.
bool has_planted_class(const Blueprint& network, const Point& input);

// Inputs that differ in `count` places, chosen at random.
Point flipped_at_random(Point input, std::int64_t count, Random& random);

struct PlantedOptimum {
  Blueprint network;
  Point image, nearest;  // the nearest witness flips half of the inputs
};

// One hidden layer whose neurons must all change, each of which takes flips of half of its inputs.
// All inputs are read equally often, so no fewer than half of them can do it; the wiring hides such
// a half. The fan-in is even and divides the width.
PlantedOptimum plant_optimum(std::int64_t width, std::int64_t fan_in, Random& random);

}  // namespace bnn::synthetic
