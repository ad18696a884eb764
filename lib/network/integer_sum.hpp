// A sum instruction over integer units, with a bound on how far its float32 value can stray.
#pragma once

#include <span>
#include <vector>

#include "lib/graph/program.hpp"
#include "lib/network/fit.hpp"
#include "lib/network/model.hpp"
#include "lib/network/rounding.hpp"
#include "lib/network/stairs.hpp"

namespace bnn {

// What is known of an element that a unit stands for: it is offset + quantum * unit, within noise.
struct Signal {
  Interval reach;           // of the unit
  std::int64_t stride = 0;  // divides the differences of its values
  double offset = 0;
  double noise = 0;
  double magnitude = 0;      // bounds the element
  double grain = kInfinity;  // a power of two that divides the element; 0 if none is known
};

// A tensor in integer form. A constant element has no unit, only an offset.
struct Feed {
  double quantum = 1;
  std::vector<Unit> units;
  std::vector<int> kinds;  // for each element, its entry in `signals`
  Numbering<Signal> signals;
};

// The floats behind one neuron's integer sum k: offset + step * k, within the error bounds.
struct SumScale {
  Interval reach;
  std::int64_t stride = 1;
  double step = 1;
  ExactSum offset;
  double error = 0;  // of the fit
  SumTerms terms;
  Fingerprint spelling;  // of whatever else of the floats the integers do not show

  Axis axis(const Folding& folding, KnifeEdges knife_edges) const;
};

struct IntegerSum {
  struct Result {
    std::int32_t patch = 0, row = 0;
    std::int32_t scale = 0;  // equal scales have equal numbers
  };

  Layer layer;                  // its patches and weights, with no neurons yet
  std::vector<Result> results;  // by element
  Numbering<SumScale> scales;

  const SumScale& scale_of(int element) const { return scales[results[element].scale]; }
};

// Unless `first_weight` is negative, its binary rows may flip, and their weights have numbers from
// that on.
IntegerSum sum_of_units(const SumInstruction& sum, std::span<const float> weights, Feed feed,
                        std::int32_t first_weight);

// Refuses a sum that float32 or our integers cannot hold. `gross` is that of the integers' terms.
void check_size(double magnitude, double gross);

}  // namespace bnn
