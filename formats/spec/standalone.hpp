#pragma once

#include "formats/spec/loaded_query.hpp"
#include "lib/query/description.hpp"

namespace bnn {

// spec.toml, with every default filled in, and the files beside it that it names, all in memory.
// With the model they load as the same query. The second model's path is relative to the spec.
std::vector<Source> standalone_spec(const LoadedQuery& loaded, const std::string& other_model_path);

}  // namespace bnn
