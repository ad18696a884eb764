// From "MODEL.onnx [SPEC] [query options]" to queries.
#pragma once

#include "formats/spec/load_query.hpp"
#include "tools/common/program.hpp"

namespace bnn {

OptionGroup query_options();

// Adds the flags, and then the spec for what is still open.
Description describe_query(const Arguments& arguments, Description description = {});
// Says on standard error how many images it leaves out.
QuerySet load_queries(const std::filesystem::path& model, const Description& description,
                      const QuerySet::OnImages& on_images = {});

inline QuerySet load_queries(const Arguments& arguments) {
  return load_queries(arguments.positional.at(0), describe_query(arguments));
}

}  // namespace bnn
