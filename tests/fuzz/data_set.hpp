#pragma once

#include "formats/image/data_set.hpp"
#include "lib/base/error.hpp"

namespace bnn::test {

// Reads the bytes as inputs, as a mask and as labels, for a model with 4x4 inputs.
inline void read_in_every_role(const std::string& name, const std::string& bytes) {
  const Shape shape{1, 1, 4, 4};
  const auto attempt = [&](auto read) {
    try {
      read(DataFile(name, bytes));
    } catch (const Error&) {
      return;
    }
  };
  attempt([&](DataFile file) {
    DataSet data(std::move(file), {Wanted::Role::Inputs, shape, 3});
    data.points(std::vector<std::int64_t>{0, data.size() - 1}, integer_domain(16, {0, 255}));
  });
  attempt([&](DataFile file) { read_mask(std::move(file), shape); });
  attempt([&](DataFile file) { read_labels(std::move(file), 3, 3); });
}

}  // namespace bnn::test
