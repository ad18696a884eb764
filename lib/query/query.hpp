// A question about a network, with every file read and every default filled in.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lib/circuit/norm.hpp"
#include "lib/network/model.hpp"
#include "lib/query/assertion.hpp"
#include "lib/query/property.hpp"
#include "lib/region/limits.hpp"

namespace bnn {

// Violate: a tie on top counts for whichever class makes a witness.
enum class Ties { First, Violate };

enum class Count { No, Inputs, Patterns };

struct Query {
  Property property = Property::Robustness;
  std::shared_ptr<const Model> model;
  // Equivalence, and assertions over two networks. Its inputs take the same values as the model's.
  std::shared_ptr<const Model> other;

  // The centre of the region: one for robustness, the set for universal, none or one for
  // equivalence and inversion.
  std::vector<Point> images;
  std::vector<ClassIndex> labels;  // robustness and universal: the class that each image keeps
  // By image, where the label is the network's own class and rounding decides it: the other classes
  // that a reading may give. A witness must have none of them.
  std::map<int, std::vector<ClassIndex>> rival_labels;
  std::optional<ClassIndex> target;

  Norm norm = Norm::Infinity;
  std::optional<std::int64_t> budget;  // the largest cost: epsilon, or under L2 its square, floored
  std::vector<bool> mask;              // the inputs that may change; empty for all
  Limits limits;

  int images_to_fool = 0;  // universal: ceil(rho * images)
  double margin = 0;       // global robustness
  Ties ties = Ties::First;
  // In place of another class, a witness has an output that differs by more than this.
  std::optional<double> tolerance;

  // A witness's cost from each of these points, in the norm, exceeds exclusion_cost.
  std::vector<Point> excluded;
  std::int64_t exclusion_cost = 0;

  bool minimize = false;
  Count count = Count::No;

  Assertions assertions;

  std::vector<std::string> feature_names;  // where the inputs are a table's
  std::vector<std::string> class_names;    // only for showing; empty if they have none

  const PropertyTraits& traits() const { return row_of(property); }
  bool keeps_labels() const { return traits().keeps_labels && !tolerance; }
  // Whether `epsilon` is for the features without a radius, and not the budget.
  bool shares_radius() const { return norm == Norm::Infinity && !limits.radii.empty(); }
  // Whether the goal compares outputs. Monotonicity does where there is just one.
  bool is_about_outputs() const {
    return tolerance || (traits().ordered && model->graph.logit_count == 1);
  }
};

}  // namespace bnn
