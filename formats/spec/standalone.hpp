#pragma once

#include <string>
#include <vector>

#include "formats/spec/loaded_query.hpp"

namespace bnn {

struct NamedFile {
  std::string name, bytes;
};

// spec.toml, with every default filled in, and then the files beside it that it names. With the
// model they load as the same query. The second model's path is relative to the spec.
std::vector<NamedFile> standalone_spec(const LoadedQuery& loaded,
                                       const std::string& other_model_path);

}  // namespace bnn
