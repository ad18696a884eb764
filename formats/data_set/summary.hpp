// The totals of a data set's rows: as numbers, as text and as JSON.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/data_set/run.hpp"
#include "formats/stream/text.hpp"

namespace bnn {

// Counts of images at one radius. Those without a row are undecided.
struct Totals {
  std::size_t images = 0, correct = 0, certified = 0, with_witness = 0, exact = 0, undecided = 0;

  double share(std::size_t part) const {
    return static_cast<double>(part) / static_cast<double>(std::max<std::size_t>(images, 1));
  }
  // Such as "93.00% (186)".
  std::string share_text(std::size_t part) const;
};

struct RadiusTotals {
  std::optional<double> epsilon;
  Totals all;
  std::map<int, Totals> by_class;  // by label, or without one by prediction
  std::size_t last_certified = 0;  // the images that are certified here and at no larger radius
};

// False where it looks for the nearest witness at any distance.
inline bool certifies(const Query& query) {
  return query.budget || !query.limits.radii.empty() || !query.minimize;
}

struct Summary {
  explicit Summary(const DataSetRun& run);

  // "certified accuracy", or where images have no labels "without a witness".
  std::string certified_title() const;
  // What is meant by certified, in a sentence.
  std::string claim() const;
  // How many there are and which, such as "40 (index 0-19,50-69)".
  std::string images_text() const;
  // A row for each radius.
  TextTable by_radius() const;
  std::string text() const;
  std::string json() const;

  const LoadedQuery& sample;
  Scope scope;  // of the whole data set
  std::vector<std::int64_t> indices;
  bool has_given_labels;
  std::vector<RadiusTotals> radii;    // ascending; there is at least one
  std::size_t not_started = 0;        // images
  std::size_t left_out;               // images whose label is the target; they are in no total
  Evidence weakest = Evidence::None;  // of the rows that have any
  double seconds = 0;
  // Under `minimize`, of the correctly classified images: the nearest witness's cost lies between
  // these. Both ascend.
  std::vector<std::int64_t> lower_bounds, costs;
};

}  // namespace bnn
