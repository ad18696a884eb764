// From "MODEL.onnx [SPEC] [query options]" to queries.
#pragma once

#include <memory>

#include "formats/spec/loaded_query.hpp"
#include "tools/common/program.hpp"

namespace bnn {

// Every query option: a flag, and a key of a TOML spec.
OptionGroup query_options();

// Reads the models and data once. A property with one image gives a query for each chosen entry
// of the data set, but for those whose label is the target; every other gives one.
class QuerySet {
 public:
  explicit QuerySet(const Arguments& arguments);
  ~QuerySet();

  std::size_t size() const;
  // Safe to call from several threads. The result shares its models, so a caller can cheaply give
  // it another budget or mask.
  LoadedQuery at(std::size_t position) const;
  // Whether the labels come from the user and not from the network's own predictions.
  bool has_given_labels() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Fails when the arguments give several queries.
LoadedQuery load_query(const Arguments& arguments);

}  // namespace bnn
