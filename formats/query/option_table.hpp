// The one table of query options. Each is a flag and a key of a TOML spec.
#pragma once

#include <string>
#include <vector>

#include "formats/cli/program.hpp"
#include "lib/property/query.hpp"

namespace bnn {

struct QueryOption {
  // How a spec writes the value.
  enum class Kind { Single, List, Range, Path, PathOrList, Switch };

  Option option;
  Kind kind = Kind::Single;
  unsigned properties = 0;  // a bit for each Property that reads it
};

const std::vector<QueryOption>& option_table();

// The value of `property`, or Assertions for a VNN-LIB file. Refuses options that it would ignore,
// and combinations that are incomplete or contradict each other.
Property checked_property(const Arguments& arguments);

}  // namespace bnn
