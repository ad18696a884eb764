// The options that say which inputs a model gets and how they are scaled.
#pragma once

#include <vector>

#include "lib/network/model.hpp"
#include "tools/common/program.hpp"

namespace bnn {

// image, index, range, divide, mean and std: the query options that bnninfo shares.
OptionGroup input_options();

// From range, divide, mean and std; with the prefix "other-", those options go first.
InputDomain read_domain(const Arguments& arguments, const Graph& graph,
                        const std::string& prefix = "");

// Refuses a model whose domain is scaled wrongly, unless the options confirm the scale.
void refuse_wrong_scale(const Model& model, const Arguments& arguments,
                        const std::string& prefix = "");

struct Images {
  std::vector<std::int64_t> indices;  // in the data set
  std::vector<Point> points;
  std::vector<std::int64_t> labels;  // one for each point if the file has a label column
  std::int64_t entry_count = 0;      // of the whole file
};

// The entries of `image` that `index` picks, or all of them, in the model's order of inputs.
// Fails without `image`, and on values outside the domain's range.
Images read_images(const Arguments& arguments, const Graph& graph, const InputDomain& domain);

}  // namespace bnn
