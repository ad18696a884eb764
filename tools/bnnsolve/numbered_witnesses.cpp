#include "tools/bnnsolve/numbered_witnesses.hpp"

#include "formats/stream/output.hpp"
#include "lib/base/error.hpp"

namespace bnn {

WitnessPaths witness_paths(const Arguments& arguments) {
  return {arguments.text("witness").value_or(""), arguments.text("figure").value_or("")};
}

WitnessPaths numbered_witness_paths(const Arguments& arguments, const LoadedQuery& loaded,
                                    std::int64_t number) {
  WitnessPaths paths = witness_paths(arguments);
  for (std::filesystem::path* path : {&paths.witness, &paths.figure}) {
    if (path->empty()) continue;
    std::string text = path->string();
    const std::size_t at = text.rfind("{}");
    if (at == std::string::npos) {
      fail("{}: this run has several witnesses; put {{}} in the name, where each one's number goes",
           text);
    }
    *path = text.replace(at, 2, std::to_string(number));
  }
  refuse_overwriting(std::vector{paths.witness, paths.figure}, loaded.inputs);
  check_witness_paths(loaded.query, paths);
  return paths;
}

}  // namespace bnn
