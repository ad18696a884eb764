#include "formats/spec/standalone.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "formats/image/write_image.hpp"
#include "formats/map/json.hpp"
#include "formats/spec/option_table.hpp"
#include "formats/vnnlib/vnnlib.hpp"

namespace bnn {

namespace {

class SpecWriter {
 public:
  void set(const std::string& key, const std::string& value) {
    files_.front().bytes += fmt::format("{} = {}\n", key, value);
  }
  // A JSON string is a TOML string too.
  void set_text(const std::string& key, std::string_view text) { set(key, to_json(text)); }
  template <typename Enum>
  void set_choice(const std::string& key, Enum value) {
    set_text(key, choices_of(key)[static_cast<std::size_t>(value)]);
  }
  void set_file(const std::string& key, NamedFile file) {
    set_text(key, file.name);
    files_.push_back(std::move(file));
  }
  void set_points(const std::string& key, const Shape& shape, const std::vector<Point>& points) {
    Point values;
    for (const Point& point : points) values.insert(values.end(), point.begin(), point.end());
    set_file(key, {key + ".npy", npy_bytes(stacked_shape(shape, std::ssize(points)), values)});
  }

  std::vector<NamedFile> finish() && { return std::move(files_); }

 private:
  std::vector<NamedFile> files_ = {{"spec.toml", ""}};
};

// One number, one for each channel, or one for each input: the shortest that says it all.
std::string scaling_list(const std::vector<float>& numbers, const Layout& layout) {
  std::vector<float> listed(layout.channels);
  for (int channel = 0; channel < layout.channels; ++channel) {
    listed[channel] = numbers[layout.input_at(0, 0, channel)];
  }
  for (int input = 0; input < numbers.size() && listed.size() < numbers.size(); ++input) {
    if (numbers[input] != listed[layout.channel_of(input)]) listed = numbers;
  }
  if (std::count(listed.begin(), listed.end(), listed.front()) == std::ssize(listed)) {
    return fmt::format("{}", listed.front());
  }
  return json_array(listed, [](float number) { return fmt::format("{}", number); });
}

void write_scaling(const Model& model, const std::string& prefix, SpecWriter& spec) {
  const Layout layout = layout_of(model.graph.input_shape);
  spec.set(prefix + "divide", scaling_list(model.domain.divide, layout));
  spec.set(prefix + "mean", scaling_list(model.domain.mean, layout));
  spec.set(prefix + "std", scaling_list(model.domain.deviation, layout));
}

std::string radius_text(Norm norm, std::int64_t cost) {
  if (norm != Norm::Two) return std::to_string(cost);
  return fmt::format("{}  # the square root of {}", std::sqrt(static_cast<double>(cost)), cost);
}

void write_region(const Query& query, SpecWriter& spec) {
  const Shape& shape = query.model->graph.input_shape;
  if (!query.images.empty()) spec.set_points("image", shape, query.images);
  const bool has_centre = !query.images.empty() || query.property == Property::GlobalRobustness;
  if (has_centre || !query.excluded.empty()) spec.set_choice("norm", query.norm);
  if (query.budget) spec.set("epsilon", radius_text(query.norm, *query.budget));
  if (!query.mask.empty()) {
    spec.set_points("mask", shape, {Point(query.mask.begin(), query.mask.end())});
  } else if (has_centre && !query.budget && !query.minimize) {
    spec.set_text("mask", fmt::format("0-{}", query.model->graph.input_count - 1));
  }
  if (query.excluded.empty()) return;
  spec.set_points("exclude", shape, query.excluded);
  spec.set("exclude-distance", radius_text(query.norm, query.exclusion_cost));
}

void write_goal(const Query& query, SpecWriter& spec) {
  Point labels;
  for (const ClassIndex label : query.labels) labels.push_back(label.value);
  if (labels.size() == 1) spec.set("label", std::to_string(labels.front()));
  if (labels.size() > 1) spec.set_points("labels", {std::ssize(labels)}, {labels});
  if (query.target) spec.set("target", std::to_string(query.target->value));
  if (query.property == Property::Universal) {
    spec.set("rho", fmt::format("{}", query.images_to_fool / static_cast<double>(labels.size())));
  }
  if (query.margin > 0) spec.set("margin", fmt::format("{}", query.margin));
  spec.set_choice("ties", query.ties);
  if (query.minimize) spec.set("minimize", "true");
  if (query.count == Count::No) return;
  spec.set("count", "true");
  spec.set_choice("count-over", query.count == Count::Patterns);
}

// The number of levels that gives this grid again: the most that any interval has kept.
std::int64_t levels_of(const InputDomain& domain, const std::string& vnnlib) {
  const InputDomain ends = grid_domain(parse_vnnlib(vnnlib, "query.vnnlib"), 2);
  std::int64_t levels = 2;
  for (std::size_t input = 0; input < domain.grid.size(); ++input) {
    const std::int64_t intervals = std::max<std::int64_t>(ends.ranges[input].high, 1);
    levels = std::max(levels, (domain.ranges[input].high + intervals - 1) / intervals + 1);
  }
  return levels;
}

}  // namespace

std::vector<NamedFile> standalone_spec(const LoadedQuery& loaded,
                                       const std::string& other_model_path) {
  const Query& query = loaded.query;
  const InputDomain& domain = query.model->domain;
  SpecWriter spec;
  if (query.property == Property::Assertions) {
    std::vector networks{loaded.model.signature};
    if (query.other) networks.push_back(loaded.other.value_or(loaded.model).signature);
    const std::string text = vnnlib_text(query.assertions, networks);
    spec.set_file("vnnlib", {"query.vnnlib", text});
    if (domain.kind == InputDomain::Kind::Grid) {
      spec.set("grid-levels", std::to_string(levels_of(domain, text)));
    }
  } else {
    spec.set_choice("property", query.property);
    write_region(query, spec);
    write_goal(query, spec);
    spec.set("range", fmt::format("[{}, {}]", domain.ranges[0].low, domain.ranges[0].high));
    write_scaling(*query.model, "", spec);
    if (query.other) write_scaling(*query.other, "other-", spec);
  }
  if (query.other) spec.set_text("other", other_model_path);
  spec.set_choice("knife-edge", loaded.knife_edges);
  return std::move(spec).finish();
}

}  // namespace bnn
