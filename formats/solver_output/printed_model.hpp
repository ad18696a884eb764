// A model as a solver prints it. Words such as "0", "1" and "10" may be literals or bits, which
// only the formula's size settles, so both readings are kept.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lib/circuit/legend.hpp"

namespace bnn {

struct PrintedModel {
  enum class Ending {
    None,      // the output stops within a line
    Line,      // a whole line, but no final 0
    Unmarked,  // a whole line, in a format that has no final 0
    Certain,   // a final 0, or the end of a solution file
  };

  std::vector<std::int32_t> literals;
  std::string bits;  // one for each variable
  bool may_be_literals = true;
  bool may_be_bits = true;
  bool named = false;           // "x1 -x2", which has no final 0
  bool zeros_left_out = false;  // variables that it does not mention are false
  Ending ending = Ending::None;

  // Takes one word of a `v` line. False if no reading is left.
  bool add(std::string_view word);
};

// The number of a variable's name, such as 12 for "x12" with the prefix "x"; else 0.
std::int32_t variable_number(std::string_view name, std::string_view prefix);

}  // namespace bnn
