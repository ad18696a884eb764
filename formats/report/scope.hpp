// All that an answer is about: which model, which image, how scaled, how far, under what
// restriction.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "formats/spec/loaded_query.hpp"
#include "lib/query/witness.hpp"

namespace bnn {

// A text is empty where the query has no such part.
struct Scope {
  explicit Scope(const LoadedQuery& loaded);

  // The title and the text of each part that it has.
  std::vector<std::pair<std::string, std::string>> parts() const;
  // For people: a line for each part, after a title of this width.
  std::string text(int title_width = 10) const;

  std::string model, other, image, scaling, radius, restriction, rounding;
  std::optional<double> epsilon;          // in steps of the input values
  std::optional<double> network_epsilon;  // after scaling; the largest, where channels differ
  std::optional<Prediction> prediction;   // for a query's one image
  bool misclassified = false;
  std::string image_class;  // what is to be said of that prediction
};

}  // namespace bnn
