#include "formats/spec/standalone.hpp"

#include <cmath>

#include "formats/image/feature_table.hpp"
#include "formats/image/write_image.hpp"
#include "formats/spec/spec.hpp"
#include "formats/vnnlib/vnnlib.hpp"

namespace bnn {
namespace {

using Files = std::vector<Source>;

Source add_file(Files& files, const char* name, std::string bytes) {
  return files.emplace_back(Source{name, std::make_shared<const std::string>(std::move(bytes))});
}

// One number, one for each channel, or one for each input: the shortest that says it all.
std::vector<double> scaling_list(const Model& model, std::vector<float> InputDomain::*scaling) {
  const std::vector<float>& numbers = model.domain.*scaling;
  const Layout layout = layout_of(model.graph.input_shape);
  std::vector<double> listed(layout.channels);
  for (int channel = 0; channel < layout.channels; ++channel)
    listed[channel] = numbers[layout.input_at(0, 0, channel)];
  for (int input = 0; input < numbers.size(); ++input) {
    if (numbers[input] != listed[layout.channel_of(input)]) return {numbers.begin(), numbers.end()};
  }
  if (std::ranges::count(listed, listed.front()) == std::ssize(listed)) listed.resize(1);
  return listed;
}

IndexList inputs_with_order(const Limits& limits, int sign) {
  IndexList list;
  for (int input = 0; input < limits.orders.size(); ++input) {
    if (limits.orders[input].sign == sign) list.push_back({input, input});
  }
  return list;
}

void describe_values(const Query& query, Files& files, Description& spec) {
  const InputDomain& domain = query.model->domain;
  if (domain.kind == InputDomain::Kind::Steps) {
    spec.features =
        add_file(files, "features.csv", features_text(query.feature_names, domain, query.limits));
    return;
  }
  spec.range = domain.ranges[0];
  spec.divide = scaling_list(*query.model, &InputDomain::divide);
  spec.mean = scaling_list(*query.model, &InputDomain::mean);
  spec.std = scaling_list(*query.model, &InputDomain::deviation);
  if (!query.other) return;
  spec.other_divide = scaling_list(*query.other, &InputDomain::divide);
  spec.other_mean = scaling_list(*query.other, &InputDomain::mean);
  spec.other_std = scaling_list(*query.other, &InputDomain::deviation);
}

void describe_limits(const Limits& limits, Description& spec) {
  if (limits.patch) spec.patch = Rectangle{limits.patch->height, limits.patch->width};
  if (limits.weight_flips > 0) spec.weight_flips = limits.weight_flips;
  if (const IndexList rising = inputs_with_order(limits, 1); !rising.empty()) spec.rising = rising;
  if (const IndexList falling = inputs_with_order(limits, -1); !falling.empty())
    spec.falling = falling;
}

Description describe_named(const Query& query, Files& files) {
  const auto integers = [&](const char* name, const Shape& shape, const Point& values) {
    return add_file(files, name, npy_bytes(shape, values));
  };
  const Shape& shape = query.model->graph.input_shape;
  const auto points = [&](const char* name, const std::vector<Point>& all) {
    return add_file(files, name, points_npy(query.model->domain, shape, all));
  };
  const auto radius = [&](double cost) {
    return Radius{query.norm == Norm::Two ? std::sqrt(cost) : cost};
  };
  Description spec{.property = query.property,
                   .ties = query.ties,
                   .minimize = query.minimize,
                   .count = query.count != Count::No,
                   .tolerance = query.tolerance};
  describe_values(query, files, spec);
  describe_limits(query.limits, spec);
  if (!query.images.empty()) spec.image = points("image.npy", query.images);
  const bool has_centre = !query.traits().ordered && (spec.image || query.traits().pairs);
  if (has_centre || query.budget || query.minimize || !query.excluded.empty())
    spec.norm = query.norm;
  if (query.shares_radius()) {
    spec.max_steps = query.budget;
  } else if (query.budget) {
    spec.epsilon = std::vector{radius(*query.budget)};
  }
  if (!query.mask.empty()) {
    spec.mask = integers("mask.npy", shape, Point(query.mask.begin(), query.mask.end()));
  } else if (has_centre && !query.budget && !query.minimize) {
    spec.mask = IndexList{{0, query.model->graph.input_count - 1}};
  }
  if (!query.excluded.empty()) {
    spec.exclude = Files{points("exclude.npy", query.excluded)};
    spec.exclude_distance = radius(query.exclusion_cost);
  }
  Point labels;
  for (const ClassIndex label : query.labels) labels.push_back(label.value);
  if (labels.size() == 1) spec.label = labels.front();
  if (labels.size() > 1) spec.labels = integers("labels.npy", {std::ssize(labels)}, labels);
  if (query.target) spec.target = query.target->value;
  if (query.traits().perturbs) spec.rho = query.images_to_fool / static_cast<double>(labels.size());
  if (query.margin > 0) spec.margin = query.margin;
  if (spec.count) spec.count_over = query.count;
  return spec;
}

Description describe_asserted(const LoadedQuery& loaded, Files& files) {
  std::vector networks{loaded.model.signature};
  if (loaded.query.other) networks.push_back(loaded.other.value_or(loaded.model).signature);
  Description spec{.vnnlib = add_file(
                       files, "query.vnnlib",
                       vnnlib_text(loaded.query.assertions, networks, loaded.query.limits.orders))};
  const InputDomain& domain = loaded.query.model->domain;
  if (domain.kind != InputDomain::Kind::Grid) return spec;
  // The number of levels that gives this grid again: the most that any interval has kept.
  const InputDomain ends = grid_domain(parse_vnnlib(*spec.vnnlib->bytes, "query.vnnlib"), 2);
  spec.grid_levels = 2;
  for (std::size_t input = 0; input < domain.grid.size(); ++input) {
    const std::int64_t intervals = std::max<std::int64_t>(ends.ranges[input].high, 1);
    spec.grid_levels =
        std::max(*spec.grid_levels, (domain.ranges[input].high + intervals - 1) / intervals + 1);
  }
  return spec;
}

}  // namespace

std::vector<Source> standalone_spec(const LoadedQuery& loaded,
                                    const std::string& other_model_path) {
  Files files;
  Description spec = loaded.query.traits().asserted ? describe_asserted(loaded, files)
                                                    : describe_named(loaded.query, files);
  if (loaded.query.other) spec.other = Source{other_model_path};
  // A VNN-LIB query declares its outputs itself.
  const auto number = [](const ModelSource& source) {
    return fmt::format("#{}", source.signature.chosen);
  };
  if (!spec.vnnlib &&
      (!loaded.model.output.empty() || (loaded.other && !loaded.other->output.empty()))) {
    spec.output = number(loaded.model);
    if (loaded.other) spec.other_output = number(*loaded.other);
  }
  spec.knife_edge = loaded.knife_edges;
  add_file(files, "spec.toml", spec_text(spec));
  return files;
}

}  // namespace bnn
