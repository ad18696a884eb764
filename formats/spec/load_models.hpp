#pragma once

#include "formats/spec/loaded_query.hpp"
#include "tools/common/program.hpp"

namespace bnn {

// Reads the models and lowers them on the inputs that the options or the VNN-LIB file state. Of
// the query it sets the property, the models and the assertions.
LoadedQuery load_models(const Arguments& arguments, Property property);

}  // namespace bnn
