// An imported model, for a person and as JSON.
#pragma once

#include <optional>
#include <string>

#include "formats/onnx/read_onnx.hpp"

namespace bnn {

struct ModelInfo {
  const ModelSource& source;
  const Model& model;
  std::string_view knife_edge_option;

  std::string scale_note;  // why a query would be refused
};

std::string describe_text(const ModelInfo& info);
std::string describe_json(const ModelInfo& info);

}  // namespace bnn
