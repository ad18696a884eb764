// Images, masks and labels from any of the formats, in a model's order of inputs.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "formats/image/array.hpp"
#include "formats/image/layout.hpp"
#include "lib/network/input_domain.hpp"

namespace bnn {

// The entries of a file. One whose size does not fit the model is refused.
class DataSet {
 public:
  DataSet(DataFile file, const Wanted& wanted);

  const std::string& name() const { return array_.file.name(); }
  const std::string& member() const { return array_.member; }
  std::int64_t size() const { return size_; }
  // One for each entry if the file has a label column.
  const std::vector<std::int64_t>& labels() const { return array_.labels; }

  // The names of the inputs, if the file is a table with a header.
  std::vector<std::string> columns() const;
  // For messages: the file, and the entry's line or number.
  std::string place(std::int64_t index) const;

  std::vector<double> entry(std::int64_t index);
  // The entries as input values. Floats may also be what the network sees for such values;
  // anything between them or outside the domain's range is refused.
  std::vector<Point> points(std::span<const std::int64_t> indices, const InputDomain& domain);

 private:
  void fit_picture(const Wanted& wanted);
  void fit_array(const Wanted& wanted);
  void check_colours(std::span<const double> values) const;

  Array array_;
  Layout stored_, model_;  // of one entry; with the same rows and columns
  std::int64_t size_ = 1;
};

// Which inputs have a value other than 0. One channel stands for all.
std::vector<bool> read_mask(DataFile file, const Shape& input_shape);

// `count` class numbers or one-hot rows.
std::vector<std::int64_t> read_labels(DataFile file, std::int64_t count, int class_count);

}  // namespace bnn
