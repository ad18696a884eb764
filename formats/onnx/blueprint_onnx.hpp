#pragma once

#include <string>

#include "lib/synthetic/blueprint.hpp"

namespace bnn {

// The bytes of the network's ONNX file. It reads inputs of 0 and 1.
std::string blueprint_onnx(const synthetic::Blueprint& network);

}  // namespace bnn
