// A table that gives each input a name, a range, a step, a radius and a one-hot group.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "formats/image/array.hpp"
#include "lib/network/input_domain.hpp"
#include "lib/region/limits.hpp"

namespace bnn {

struct FeatureTable {
  std::vector<std::string> names;
  InputDomain domain{InputDomain::Kind::Steps};
  std::vector<double> highs;  // as written; the last step may end below
  Limits limits;              // its radii and groups
};

FeatureTable read_features(DataFile file, int input_count);
// A table that reads as these again.
std::string features_text(const std::vector<std::string>& names, const InputDomain& domain,
                          const Limits& limits);

struct FeatureRow {
  Point point;
  // Where the row lies between the table's steps: the steps that start from its own values.
  std::optional<InputDomain> domain;
};

// Refuses a row outside the ranges, or with a group that is not one-hot. `place` is for messages.
FeatureRow to_feature_row(std::span<const double> numbers, const FeatureTable& table,
                          const std::string& place);

}  // namespace bnn
