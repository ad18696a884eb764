// The options that pick inputs: by a file, by number, by name, or by their place in the picture.
#pragma once

#include <vector>

#include "lib/query/description.hpp"

namespace bnn {

// Sets the query's mask, orders and patch. Names are the features', or else those in `columns`.
void read_named_inputs(const Description& description, const NameList& columns, Query& query);

// Refuses a patch that is larger than the model's picture, under `place`.
Patch patch_in(const Graph& graph, Rectangle size, const std::string& place);

}  // namespace bnn
