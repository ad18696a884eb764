// The options that say which inputs a model gets and how they are scaled.
#pragma once

#include <map>

#include "formats/image/feature_table.hpp"
#include "lib/query/description.hpp"

namespace bnn {

DataFile open_data(const Source& source);

// Nothing without the option.
std::optional<FeatureTable> read_features(const Description& description, const Graph& graph);

// From the features, or range, divide, mean and std; for the second model, its own options go
// first.
InputDomain read_domain(const Description& description, const Graph& graph, bool is_other = false);

// Refuses a model whose domain is scaled wrongly, unless the options confirm the scale.
void refuse_wrong_scale(const Model& model, const std::string& name, const Description& description,
                        bool is_other = false);

struct Images {
  std::vector<std::int64_t> indices;  // in the data set
  std::vector<Point> points;
  std::vector<std::int64_t> labels;  // one for each point if the file has a label column
  std::int64_t entry_count = 0;      // of the whole file
  std::string name;                  // of the file, without its folder
  std::vector<std::string> files;    // in a folder: one for each point
  NameList columns;                  // the inputs' names in the file's header
  // By position, for rows that lie between their features' steps: the steps that start from them.
  std::map<std::size_t, InputDomain> domains;
  NameList class_names;  // from the option, or from a folder for each class

  // The model on the values that this point's region is made of.
  std::shared_ptr<const Model> model_at(std::size_t position,
                                        const std::shared_ptr<const Model>& model,
                                        Signs signs = Signs::Fixed) const;
};

// The entries of `image` that `index` picks, or all of them, in the model's order of inputs.
// Fails without `image`, and on values outside the domain's range. It needs no lowered network.
Images read_images(const Description& description, const Model& model, bool with_labels = false);

// Empty without the option.
NameList read_class_names(const Description& description, int class_count);

}  // namespace bnn
