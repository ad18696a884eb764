#pragma once

#include "tools/common/program.hpp"

namespace bnn {

OptionGroup info_options();

// Prints the model's layers and knife edges, or with --predict its class for each input.
void print_info(const Arguments& arguments);

}  // namespace bnn
