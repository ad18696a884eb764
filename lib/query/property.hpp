// What sets each property apart. Its goal is in lib/compile/compile.cpp and, without gates, in
// replay.cpp; its words are in formats/report/wording.cpp. All other code reads this table.
#pragma once

#include <limits>

#include "lib/base/names.hpp"
#include "lib/base/types.hpp"

namespace bnn {

enum class Property {
  Robustness,
  GlobalRobustness,
  Universal,
  Equivalence,
  Inversion,
  Assertions,
  Monotonicity
};

struct PropertyTraits {
  Property value;
  std::string_view name;
  std::string_view options;               // those that it reads besides the common ones
  std::string_view needs, needs_meaning;  // one of them that must be given
  Interval images{0, 0}, models{1, 1};    // how many a query has
  bool keeps_labels = false;              // each image has a class to keep
  bool pairs = false;                     // a witness is two points within the budget of each other
  bool perturbs = false;                  // a witness is one change that is added to every image
  bool ordered = false;                   // the pair differs only in the inputs that have an order
  bool asserted = false;                  // assertions state the region and the goal
};

template <>
inline constexpr PropertyTraits kNames<Property>[] = {
    {.value = Property::Robustness,
     .name = "robustness",
     .options =
         "label labels target exclude exclude-distance features patch weight-flips tolerance",
     .images = {1, 1},
     .keeps_labels = true},
    {.value = Property::GlobalRobustness,
     .name = "global-robustness",
     .options = "target margin features tolerance",
     .pairs = true},
    {.value = Property::Universal,
     .name = "universal",
     .options = "label labels target rho patch",
     .needs = "rho",
     .needs_meaning = "the fraction of the images to misclassify",
     .images = {1, std::numeric_limits<int>::max()},
     .keeps_labels = true,
     .perturbs = true},
    {.value = Property::Equivalence,
     .name = "equivalence",
     .options = "features patch tolerance other other-divide other-mean other-std other-output",
     .needs = "other",
     .needs_meaning = "the second model",
     .images = {0, 1},
     .models = {2, 2}},
    {.value = Property::Inversion,
     .name = "inversion",
     .options = "target exclude exclude-distance features patch",
     .needs = "target",
     .needs_meaning = "the class to reach",
     .images = {0, 1}},
    {.value = Property::Monotonicity,
     .name = "monotonicity",
     .options = "rising falling features tolerance",
     .images = {0, 1},
     .pairs = true,
     .ordered = true},
    {.value = Property::Assertions,
     .name = "assertions",
     .options = "vnnlib grid-levels other",
     .needs = "vnnlib",
     .needs_meaning = "the file that states it",
     .models = {1, 2},
     .asserted = true},
};

}  // namespace bnn
