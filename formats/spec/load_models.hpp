#pragma once

#include "formats/spec/loaded_query.hpp"
#include "lib/query/description.hpp"

namespace bnn {

// A model that is read once, however many queries ask about it. For one thread at a time.
class ModelFile {
 public:
  explicit ModelFile(Source source) : source_(std::move(source)) {}

  const OnnxModel& onnx(const std::string& output = "");
  // Of a result of onnx(). Lowers it again only if something differs from the last call.
  std::shared_ptr<const Model> lowered(const OnnxModel& onnx, InputDomain domain,
                                       KnifeEdges knife_edges, Signs signs = Signs::Fixed);

 private:
  Source source_;
  std::map<std::string, OnnxModel> by_output_;
  std::shared_ptr<const Model> last_;
  std::tuple<const OnnxModel*, KnifeEdges, Signs> last_from_;
};

// Lowers the models on the inputs that the options or the VNN-LIB file state. Of the query it sets
// the models and the assertions.
LoadedQuery load_models(ModelFile& model, const Description& description);

}  // namespace bnn
