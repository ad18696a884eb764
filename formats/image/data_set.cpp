#include "formats/image/data_set.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "formats/image/input_values.hpp"
#include "lib/base/error.hpp"

namespace bnn {

DataSet::DataSet(DataFile file, const Wanted& wanted)
    : array_(read_array(std::move(file), wanted)),
      stored_(layout_of(wanted.shape)),
      model_(stored_) {
  if (array_.picture) {
    fit_picture(wanted);
  } else {
    fit_array(wanted);
  }
  if (!array_.labels.empty() && array_.labels.size() != size_) {
    fail("{}: it has a label column, but its rows have {} other values, and the model takes {}",
         name(), array_.shape.back(), model_.size());
  }
}

void DataSet::fit_picture(const Wanted& wanted) {
  element_count(array_.shape, name());
  const std::vector<int> axes(array_.shape.begin(), array_.shape.end());
  stored_ = {axes[0], axes[1], axes[2]};
  const int pixels = stored_.height * stored_.width;
  if (is_flat(wanted.shape) && pixels == model_.size()) model_ = {stored_.height, stored_.width};
  if (is_flat(wanted.shape) && 3 * pixels == model_.size()) {
    fail(
        "{}: the model's input is flat, so the order of its colours is unknown; give an .npy file "
        "with the {} values in the model's order",
        name(), model_.size());
  }
  if (stored_.height != model_.height || stored_.width != model_.width) {
    fail("{}: the picture is {}x{} (height x width), but the model takes {}; resize it", name(),
         stored_.height, stored_.width, shape_text(without_unit_axes(wanted.shape)));
  }
  if (model_.channels != 1 && model_.channels != 3 && stored_.channels != model_.channels &&
      wanted.role != Wanted::Role::Mask) {
    fail("{}: the picture has {} channels, but the model takes {}; give an .npy file", name(),
         stored_.channels, model_.channels);
  }
}

// The last axes hold one entry, and those before them count the entries.
void DataSet::fit_array(const Wanted& wanted) {
  const std::int64_t total = element_count(array_.shape, name());
  const Shape expected = without_unit_axes(wanted.shape);
  const std::int64_t height = model_.height, width = model_.width, channels = model_.channels;
  if (wanted.role == Wanted::Role::Mask && total == height * width) stored_.channels = 1;
  Shape entry = without_unit_axes(array_.shape);
  while (element_count(entry, name()) > stored_.size()) entry.erase(entry.begin());

  const Shape transposed =
      model_.channels_first ? Shape{height, width, channels} : Shape{channels, height, width};
  if (channels > 1 && entry != expected && entry == transposed) {
    stored_.channels_first = !model_.channels_first;
  } else if (element_count(entry, name()) != stored_.size() ||
             !(is_flat(entry) || shapes_agree(entry, expected) || entry == Shape{height, width})) {
    fail("{}: its values have the shape {}, but the model takes {}", name(),
         shape_text(array_.shape), shape_text(expected));
  }
  size_ = total / stored_.size();
}

// A picture may have more channels than the model, as long as they add nothing.
void DataSet::check_colours(std::span<const double> values) const {
  const bool has_alpha = stored_.channels % 2 == 0;
  for (int start = 0; start < values.size(); start += stored_.channels) {
    const auto pixel = values.subspan(start, stored_.channels);
    if (has_alpha && pixel.back() != (array_.type.size == 1 ? 0xFF : 0xFFFF)) {
      fail("{}: the picture is partly transparent; flatten it onto a background", name());
    }
    if (model_.channels != 3 && pixel.size() >= 3 &&
        (pixel[0] != pixel[1] || pixel[0] != pixel[2])) {
      fail("{}: the picture is in colour, but the model takes grey; convert it", name());
    }
  }
}

std::vector<std::string> DataSet::columns() const {
  return array_.columns.size() == model_.size() ? array_.columns : std::vector<std::string>();
}

std::string DataSet::place(std::int64_t index) const {
  if (size_ == 1) return name();
  const std::string line =
      array_.lines.size() == size_ ? fmt::format(" (line {})", array_.lines[index]) : "";
  return fmt::format("{}, entry {}{}", name(), index, line);
}

std::vector<double> DataSet::entry(std::int64_t index) {
  const std::vector<double> stored = array_.elements(index * stored_.size(), stored_.size());
  const bool same_channels = stored_.channels == model_.channels;
  if (!same_channels && array_.picture) check_colours(stored);
  const bool grey = !same_channels && (stored_.channels < 3 || model_.channels != 3);
  std::vector<double> values(model_.size());
  for (int row = 0; row < model_.height; ++row) {
    for (int column = 0; column < model_.width; ++column) {
      for (int channel = 0; channel < model_.channels; ++channel) {
        values[model_.input_at(row, column, channel)] =
            stored[stored_.input_at(row, column, grey ? 0 : channel)];
      }
    }
  }
  return values;
}

std::vector<Point> DataSet::points(std::span<const std::int64_t> indices,
                                   const InputDomain& domain) {
  if (array_.in_eight_bits && domain.ranges.front().high <= 0xFF) {
    array_ = std::move(*std::exchange(array_.in_eight_bits, nullptr));
  }
  const auto all_numbers = [&] {
    std::vector<double> numbers;
    for (const std::int64_t index : indices)
      std::ranges::copy(entry(index), std::back_inserter(numbers));
    return numbers;
  };
  std::vector<Point> points;
  for (const std::int64_t index : indices) {
    points.push_back(
        to_input_values(entry(index), array_.fractional, domain, place(index), all_numbers));
  }
  return points;
}

std::vector<bool> read_mask(DataFile file, const Shape& input_shape) {
  DataSet data(std::move(file), {Wanted::Role::Mask, input_shape});
  if (data.size() != 1) fail("{}: it holds {} masks; give one", data.name(), data.size());
  std::vector<bool> mask;
  for (const double value : data.entry(0)) {
    if (std::isnan(value)) fail("{}: it holds NaN; give 0 for a fixed input, else 1", data.name());
    mask.push_back(value != 0);
  }
  return mask;
}

std::vector<std::int64_t> read_labels(DataFile file, std::int64_t count, int class_count) {
  Array array = read_array(std::move(file), {Wanted::Role::Labels, {count}, class_count});
  const std::string& name = array.file.name();
  const std::int64_t total = element_count(array.shape, name);
  const bool one_hot = array.shape == Shape{count, class_count};
  if (!one_hot && (total != count || !is_flat(array.shape))) {
    fail("{}: it holds {} values, but there are {} images; give one label for each", name,
         shape_text(without_unit_axes(array.shape)), count);
  }
  const std::vector<double> values = array.elements(0, total);
  std::vector<std::int64_t> labels;
  for (std::int64_t index = 0; index < count; ++index) {
    double label = values[index];
    if (one_hot) {
      const auto row = std::span(values).subspan(index * class_count, class_count);
      label = static_cast<double>(std::find(row.begin(), row.end(), 1) - row.begin());
      if (label == class_count || std::count(row.begin(), row.end(), 0) != class_count - 1) {
        fail("{}, entry {}: not a one-hot row; give one class number for each image", name, index);
      }
    }
    if (label != std::floor(label) || label < 0 || label >= class_count) {
      fail("{}, entry {}: found the label {}, but the model has the classes 0 to {}", name, index,
           label, class_count - 1);
    }
    labels.push_back(static_cast<std::int64_t>(label));
  }
  return labels;
}

}  // namespace bnn
