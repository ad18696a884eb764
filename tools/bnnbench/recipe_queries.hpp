// From a recipe and its dials to queries.
#pragma once

#include "tools/bnnbench/queries.hpp"
#include "tools/bnnbench/recipes.hpp"

namespace bnn {

// recipe, and the dials that are no query options.
OptionGroup recipe_options();

// The flags must be dials of the recipe. Each series runs along `dial`.
std::vector<QuerySeries> recipe_series(const Recipe& recipe, const Arguments& flags,
                                       const std::string& dial = "");

}  // namespace bnn
