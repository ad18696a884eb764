// From an assignment to input values, and their replay on the float graph.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/circuit/legend.hpp"
#include "lib/network/difference.hpp"
#include "lib/query/query.hpp"

namespace bnn {

// One point; two for global robustness and two-network assertions; for universal the perturbation.
struct Witness {
  std::vector<Point> points;
  std::vector<std::int32_t> flips;  // the weights that change sign, ascending
};

Witness decode(const Query& query, const Legend& legend, const Assignment& assignment);

struct Replay {
  std::string fault;  // why this is no witness; empty when it is one
  // Two classes to show: label and new class, the pair's two, or the two models'. Inversion and
  // one-network assertions give one; universal gives each image's new class.
  std::vector<ClassIndex> classes;
  int fooled_images = 0;                       // universal
  std::optional<NeuronDifference> difference;  // equivalence
  // The interpreter's outputs on the witness. Where the goal compares two evaluations, the first's
  // come before them. Universal has none.
  std::vector<std::vector<float>> outputs;
  // What the witness is measured from (the image, the pair's first point, or zeros) and what is
  // measured; both are empty where the query has no centre.
  Point before, after;
  std::optional<std::int64_t> cost;  // in the query's norm

  // With a fault: what rounding decides here, if some reading may still make it a witness.
  std::string doubt;

  bool holds() const { return fault.empty(); }
};

// Checks a witness against the whole query without gates: on the float graph, and then in every
// other reading.
Replay replay(const Query& query, const Witness& witness);

// The part of that which needs no network.
bool lies_in_region(const Query& query, const Witness& witness);

struct Prediction {
  ClassIndex top;                  // the interpreter's
  std::string doubt;               // what rounding decides, if readings may disagree
  std::vector<ClassIndex> rivals;  // the other classes that they may give
};

Prediction predict(const Model& model, const Point& input);

// An image under a universal perturbation, clipped to the range.
Point perturbed(const InputDomain& domain, const Point& image, const Point& perturbation);

}  // namespace bnn
