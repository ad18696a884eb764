// From an assignment to input values, and their replay on the float graph.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/circuit/legend.hpp"
#include "lib/property/query.hpp"

namespace bnn {

// One point; two for global robustness and two-network assertions; for universal the perturbation.
struct Witness {
  std::vector<Point> points;
};

Witness decode(const Query& query, const Legend& legend, const Assignment& assignment);

struct Replay {
  std::string fault;  // why this is no witness; empty when it is one
  // Two classes to show: label and new class, the pair's two, or the two models'. Inversion and
  // one-network assertions give one; universal gives each image's new class.
  std::vector<ClassIndex> classes;
  int fooled_images = 0;  // universal
  // What the witness is measured from (the image, the pair's first point, or zeros) and what is
  // measured; both are empty where the query has no centre.
  Point before, after;
  std::optional<std::int64_t> cost;  // in the query's norm

  bool holds() const { return fault.empty(); }
};

// Checks a witness against the whole query with the float graph alone.
Replay replay(const Query& query, const Witness& witness);

// For a model that does not replay: the innocent reason, such as a knife edge that it leans on.
// Without one, the model is wrong.
std::optional<std::string> excuse(const Query& query, const Legend& legend,
                                  const Assignment& assignment);

// An image under a universal perturbation, clipped to the range.
Point perturbed(const InputDomain& domain, const Point& image, const Point& perturbation);

}  // namespace bnn
