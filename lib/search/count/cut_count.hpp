// An exact count by the cut engine, whose time follows the search tree and not the region's size.
#pragma once

#include <optional>
#include <string>

#include "lib/compile/compile.hpp"
#include "lib/search/cut/cut_search.hpp"

namespace bnn::search {

class CutCount {
 public:
  CutCount(const Query& query, Readings readings);

  // The count in decimal, once it is known.
  std::optional<std::string> advance(Effort effort, int threads);

  double progress() const { return progress_; }
  // Empty unless the engine has given up.
  const std::string& note() const { return note_; }

 private:
  std::optional<CutSearch> search_;
  BigCount factor_ = 1;  // for the inputs that cross no threshold
  double progress_ = 0;
  std::string note_;
};

}  // namespace bnn::search
