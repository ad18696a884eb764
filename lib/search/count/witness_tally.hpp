#pragma once

#include <memory>
#include <string>

#include "lib/query/query.hpp"
#include "lib/search/enumerate/sweep.hpp"

namespace bnn::search {

// Adds up the witnesses of a sweep. Several threads may add at once, each as its own worker.
class WitnessTally {
 public:
  virtual ~WitnessTally() = default;
  virtual void add(const Hits& hits) = 0;
  // In decimal. After a stop it may be too small.
  virtual std::string total() = 0;
};

// Each point counts once.
std::unique_ptr<WitnessTally> point_tally();

// Whether the count of inputs follows from the witnesses among the binarized patterns.
bool counts_by_cells(const Query& query);

// Each pattern counts as many times as there are inputs of the query's region behind it. The space
// is that of the query's patterns.
std::unique_ptr<WitnessTally> cell_tally(const Query& query, const Space& space, int threads);

}  // namespace bnn::search
