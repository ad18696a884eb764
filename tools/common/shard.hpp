#pragma once

#include <cstddef>

#include "tools/common/program.hpp"

namespace bnn {

// One of `count` parts of a list of jobs, dealt out in turn.
struct Shard {
  int index = 0;  // below count
  int count = 1;

  bool contains(std::size_t position) const { return position % count == index; }
};

// The option "shard", as I/N; `jobs` says what is split, such as "images".
Option shard_option(const std::string& jobs);
// N/N is 0/N, so that counting from 0 and counting from 1 both reach every job once.
Shard read_shard(const Arguments& arguments);

}  // namespace bnn
