#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "formats/spec/loaded_query.hpp"
#include "lib/query/answer.hpp"

namespace bnn {

// The totals of a data set's answers.
class DataSetSummary {
 public:
  // `correct` says that the network gives the image its label.
  void add(const Answer& answer, bool correct);
  std::size_t size() const { return images_; }

  // `first` is any of the queries, of which `planned` were to be answered.
  std::string text(const LoadedQuery& first, std::size_t planned, bool has_given_labels) const;

 private:
  std::string radius_text(Norm norm) const;

  std::size_t images_ = 0, correct_ = 0, certified_ = 0;
  std::map<Verdict, std::size_t> verdicts_;
  Evidence weakest_ = Evidence::Witness;
  // Of the correctly classified images: the cost of the nearest witness lies between these.
  std::vector<std::int64_t> lower_bounds_, costs_;
};

}  // namespace bnn
