// The one table of query options. Each is a flag and a key of a TOML spec.
#pragma once

#include <string>
#include <vector>

#include "lib/query/query.hpp"
#include "tools/common/program.hpp"

namespace bnn {

struct QueryOption {
  // How a spec writes the value.
  enum class Kind { Single, List, Range, Path, PathOrList, Switch };

  Option option;
  Kind kind = Kind::Single;
  unsigned properties = 0;  // a bit for each Property that reads it

  bool is_path(std::string_view value) const;
};

const std::vector<QueryOption>& option_table();

// The values of an option that names one of a few, in the order of the enumeration that it sets.
const std::vector<std::string>& choices_of(const std::string& option);

template <typename Enum>
Enum read_choice(const Arguments& arguments, const std::string& option, Enum preset) {
  const auto position = arguments.choice(option, choices_of(option));
  return position ? static_cast<Enum>(*position) : preset;
}

// The value of `property`, or Assertions for a VNN-LIB file. Refuses options that it would ignore,
// and combinations that are incomplete or contradict each other.
Property checked_property(const Arguments& arguments);

}  // namespace bnn
