// The first layer's linear program in floats, with every column scaled to -1..1. Nothing here is
// trusted: a refutation is checked in integers, and a point on the circuit.
#pragma once

#include <span>
#include <vector>

#include "lib/search/cut/first_layer.hpp"

namespace bnn::search {

struct Relaxation {
  struct Band {
    int row = 0;
    float low = 0, high = 0;  // infinite where nothing is asked
  };

  std::vector<Band> bands;
  Aligned<float> lows, highs;
  Aligned<float> point;  // before it is clipped to the box
};

enum class Feasible { Yes, No, Unclear };

// Hildreth's method: coordinate ascent on the dual of "the point nearest the centre that lies
// `margin` inside every band". Rows of a layer are nearly orthogonal, so from the parent's
// multipliers a few sweeps do, at a thousandth of the cost of a call to the simplex method. Where
// there is no such point the multipliers grow into a Farkas certificate.
Feasible ascend(const FirstLayer& layer, Relaxation& relaxation, std::span<float> multipliers,
                int sweeps, float margin, Effort& effort);

// For close calls: the point deepest inside the bands, and the dual, by COIN-OR's Clp.
Feasible simplex(const FirstLayer& layer, Relaxation& relaxation, std::span<float> multipliers,
                 Effort& effort);

// A row's value at the point, and its least and greatest in the box.
struct RowReach {
  float now = 0, least = 0, most = 0;
};
RowReach reach_of_row(const FirstLayer& layer, const Relaxation& relaxation, int row);

}  // namespace bnn::search
