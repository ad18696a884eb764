#include "formats/spec/input_options.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "formats/image/data_set.hpp"
#include "formats/image/picture_folder.hpp"
#include "formats/spec/wrong_scale.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/control.hpp"
#include "lib/query/validate.hpp"

#include "lib/base/error.hpp"

namespace bnn {

namespace {

// One number for each input, from one for all, for each channel or for each input.
std::vector<float> read_scaling(const Description& description, const Graph& graph,
                                std::string name, bool is_other) {
  const bool divides = name != "mean";
  if (is_other && description.has("other-" + name)) name = "other-" + name;
  const auto& given =
      description.*std::get<decltype(&Description::mean)>(find_option(name)->member);
  std::vector<float> numbers;
  for (const double number : given.value_or(std::vector{divides ? 1.0 : 0.0})) {
    if (!(std::abs(number) <= 1e12) || (divides && number < 1e-12)) {
      fail("{}: found '{}'; give {}", description.place(name), number,
           divides ? "a positive number, from 1e-12 to 1e12" : "a number, from -1e12 to 1e12");
    }
    numbers.push_back(static_cast<float>(number));
  }
  if (numbers.size() == graph.input_count) return numbers;
  const Layout layout = layout_of(graph.input_shape);
  if (numbers.size() != 1 && numbers.size() != layout.channels) {
    fail(
        "{}: found {} numbers; give one, one for each of the model's channels ({}), or one for "
        "each input ({})",
        description.place(name), numbers.size(), layout.channels, graph.input_count);
  }
  std::vector<float> spread(graph.input_count);
  for (int input = 0; input < graph.input_count; ++input) {
    spread[input] = numbers[layout.channel_of(input) % numbers.size()];
  }
  return spread;
}

// The flags that turn the model's scaling into the remedy's, which differs in few ways.
std::string remedy_flags(const InputDomain& given, const InputDomain& remedy,
                         const std::string& prefix) {
  std::string flags = fmt::format("--{}divide {}", prefix, remedy.divide.front());
  if (remedy.mean != given.mean) flags += fmt::format(" --{}mean 0", prefix);
  if (remedy.deviation != given.deviation) flags += fmt::format(" --{}std 1", prefix);
  return flags;
}

void choose_entries(const Description& description, std::int64_t count, Images& images) {
  images.entry_count = count;
  images.indices = listed_indices(description.index.value_or(IndexList{{0, count - 1}}), count,
                                  "the entries of " + description.image->path.string(),
                                  description.place("index"));
}

// These two give the labels of all entries, if there are any.
std::vector<std::int64_t> read_entries(const Description& description, const Model& model,
                                       bool with_labels, Images& images) {
  const std::optional<FeatureTable> features = read_features(description, model.graph);
  DataSet data(open_data(*description.image),
               {Wanted::Role::Inputs, model.graph.input_shape, model.class_count(),
                features ? features->names : NameList(), with_labels});
  if (!description.index)
    data.entry(data.size() - 1);  // a header may promise far more than the file holds
  choose_entries(description, data.size(), images);
  if (!features) images.points = data.points(images.indices, model.domain);
  for (std::size_t i = 0; features && i < images.indices.size(); ++i) {
    auto [point, domain] =
        to_feature_row(data.entry(images.indices[i]), *features, data.place(images.indices[i]));
    images.points.push_back(std::move(point));
    if (domain) images.domains.emplace(i, std::move(*domain));
  }
  images.columns = data.columns();
  if (!data.member().empty()) images.name += ":" + data.member();
  return data.labels();
}

std::vector<std::int64_t> read_folder(const Description& description, const Model& model,
                                      bool with_labels, Images& images) {
  if (description.features)
    fail("{}: it describes a table's rows, but --image is a folder", description.place("features"));
  const PictureFolder folder(description.image->path);
  choose_entries(description, std::ssize(folder.files), images);
  for (const std::int64_t index : images.indices) {
    throw_if_stopped();
    DataSet data(DataFile(folder.folder / folder.files[index]),
                 {Wanted::Role::Inputs, model.graph.input_shape});
    if (data.size() != 1)
      fail("{}: it holds {} images; in a folder, each file holds one", data.name(), data.size());
    images.points.push_back(data.points(std::array<std::int64_t, 1>{0}, model.domain).front());
    images.files.push_back(folder.files[index]);
  }
  if (!with_labels || !folder.has_classes()) return {};
  return folder.labels(model.class_count(), images.class_names);
}

}  // namespace

DataFile open_data(const Source& source) {
  return source.bytes ? DataFile(source.path.string(), *source.bytes) : DataFile(source.path);
}

std::optional<FeatureTable> read_features(const Description& description, const Graph& graph) {
  if (!description.features) return std::nullopt;
  return read_features(open_data(*description.features), graph.input_count);
}

std::shared_ptr<const Model> Images::model_at(std::size_t position,
                                              const std::shared_ptr<const Model>& model,
                                              Signs signs) const {
  if (!model || !domains.contains(position)) return model;
  return std::make_shared<const Model>(
      lower(model->graph, domains.at(position), model->knife_edges, signs));
}

InputDomain read_domain(const Description& description, const Graph& graph, bool is_other) {
  if (const std::optional<FeatureTable> features = read_features(description, graph))
    return features->domain;
  const Interval range = description.range.value_or(Interval{0, 255});
  if (range.low >= range.high || range.low < -kLargestUnitValue || range.high > kLargestUnitValue) {
    fail("{}: found {}:{}; give two rising integers of at most 2^20 in size, such as 0:255",
         description.place("range"), range.low, range.high);
  }
  InputDomain domain = integer_domain(graph.input_count, range);
  domain.divide = read_scaling(description, graph, "divide", is_other);
  domain.mean = read_scaling(description, graph, "mean", is_other);
  domain.deviation = read_scaling(description, graph, "std", is_other);
  return domain;
}

void refuse_wrong_scale(const Model& model, const std::string& name, const Description& description,
                        bool is_other) {
  if (description.features) return;
  const std::string prefix = is_other ? "other-" : "";
  const auto given = [&](const std::string& option) {
    return description.has(option) || description.has(prefix + option);
  };
  // A stored spec has all four, so it always opens again.
  const bool spelt_out = description.range && given("divide") && given("mean") && given("std");
  const std::optional<WrongScale> wrong =
      find_wrong_scale(model, {.too_large = !given("divide"), .too_small = !spelt_out});
  if (!wrong) return;
  const auto [low, high] = model.domain.ranges.front();

  const std::string advice =
      wrong->remedy
          ? remedy_flags(model.domain, *wrong->remedy, prefix)
          : fmt::format("the --{0}mean, --{0}divide, --{0}std and --range of its training", prefix);
  switch (wrong->kind) {
    case WrongScale::Kind::Constant:
      fail(
          "{}: no input crosses a threshold anywhere in the range {}:{}, so the network is "
          "constant; give {}",
          name, low, high, advice);
    case WrongScale::Kind::TooLarge:
      fail(
          "{}: its first layer shows that it expects inputs of about 0..1, but the range is 0:{}; "
          "give {} (or --range 0:1 for bits, or --{}divide 1 if the scale is right)",
          name, high, advice, prefix);
    case WrongScale::Kind::TooSmall:
      fail(
          "{0}: its first layer shows that it expects far larger inputs than {1:.3g}..{2:.3g}; "
          "give {3} (or all of --range, --{4}divide, --{4}mean and --{4}std if the scale is right)",
          name, model.domain.to_float(0, low), model.domain.to_float(0, high), advice, prefix);
  }
}

NameList read_class_names(const Description& description, int class_count) {
  if (!description.class_names) return {};
  NameList names;
  if (const auto* file = std::get_if<Source>(&*description.class_names)) {
    DataFile data = open_data(*file);
    std::string text(trim(plain_text(data.all(), data.name())));
    std::ranges::replace(text, '\r', '\n');
    for (const std::string_view name :
         split(text, text.find('\n') == std::string::npos ? ',' : '\n')) {
      if (!name.empty()) names.emplace_back(name);
    }
  } else {
    names = std::get<NameList>(*description.class_names);
  }
  if (names.size() != class_count) {
    fail("{}: found {} names, but the model has {} classes; give one for each, and no header",
         description.place("class-names"), names.size(), class_count);
  }
  return names;
}

Images read_images(const Description& description, const Model& model, bool with_labels) {
  if (!description.image) fail("--image is missing; name the input or the data set");
  const std::filesystem::path& path = description.image->path;
  Images images{.name = (path.has_filename() ? path : path.parent_path()).filename(),
                .class_names = read_class_names(description, model.class_count())};
  with_labels = with_labels && !description.label && !description.labels;
  std::error_code absent;
  const bool is_folder = !description.image->bytes && std::filesystem::is_directory(path, absent);
  const std::vector<std::int64_t> labels =
      (is_folder ? read_folder : read_entries)(description, model, with_labels, images);
  for (const std::int64_t index : images.indices) {
    if (with_labels && !labels.empty()) images.labels.push_back(labels[index]);
  }
  return images;
}

}  // namespace bnn
