#include "formats/query/input_options.hpp"

#include <cmath>
#include <numeric>

#include "formats/image/data_set.hpp"
#include "formats/io/text.hpp"
#include "formats/query/index_list.hpp"
#include "lib/base/error.hpp"

namespace bnn {

namespace {

Interval read_range(const Arguments& arguments) {
  const std::string text = arguments.text("range").value_or("0:255");
  const auto ends = split(text, ':');
  const auto low = parse_integer(ends.front()), high = parse_integer(ends.back());
  if (ends.size() != 2 || !low || !high || *low >= *high || *low < -kLargestUnitValue ||
      *high > kLargestUnitValue) {
    fail("{}: found '{}'; give two rising integers of at most 2^20 in size, such as 0:255",
         arguments.place("range"), excerpt(text));
  }
  return {*low, *high};
}

// One number for each input, from one for all, for each channel or for each input.
std::vector<float> read_scaling(const Arguments& arguments, const Graph& graph,
                                const std::string& prefix, const std::string& option) {
  const std::string name = arguments.has(prefix + option) ? prefix + option : option;
  const bool divides = option != "mean";
  const std::string text = arguments.text(name).value_or(divides ? "1" : "0");
  std::vector<float> numbers;
  for (const std::string_view piece : split(text, ',')) {
    const auto number = parse_number(piece);
    if (!number || std::abs(*number) > 1e12 || (divides && *number < 1e-12)) {
      fail("{}: found '{}'; give {}", arguments.place(name), excerpt(piece),
           divides ? "a positive number, from 1e-12 to 1e12" : "a number, from -1e12 to 1e12");
    }
    numbers.push_back(static_cast<float>(*number));
  }
  if (numbers.size() == graph.input_count) return numbers;
  const Layout layout = layout_of(graph.input_shape);
  if (numbers.size() != 1 && numbers.size() != layout.channels) {
    fail(
        "{}: found {} numbers; give one, one for each of the model's channels ({}), or one for "
        "each input ({})",
        arguments.place(name), numbers.size(), layout.channels, graph.input_count);
  }
  std::vector<float> spread(graph.input_count);
  for (int input = 0; input < graph.input_count; ++input) {
    spread[input] = numbers[layout.channel_of(input) % numbers.size()];
  }
  return spread;
}

// The input values at which a step of the first layer changes, within the range.
std::vector<std::int64_t> input_thresholds(const Model& model) {
  std::vector<std::int64_t> thresholds;
  for (const Layer& layer : model.network.layers) {
    if (layer.kind != Layer::Kind::Threshold) continue;
    for (const Neuron& neuron : layer.neurons) {
      const Unit unit = layer.patch(neuron.patch).front();
      if (unit == kPadding || unit >= model.network.input_count) continue;
      const Interval range = model.domain.ranges[unit];
      for (const Step& step : layer.activations[neuron.activation].steps) {
        if (step.must_from > range.low && step.may_from <= range.high) {
          thresholds.push_back(step.from);
        }
      }
    }
  }
  return thresholds;
}

bool reads_inputs_directly(const Network& network) {
  const auto reads_input = [&](const Layer& layer) {
    return layer.kind != Layer::Kind::Threshold &&
           std::any_of(layer.patches.begin(), layer.patches.end(),
                       [&](Unit unit) { return unit != kPadding && unit < network.input_count; });
  };
  return reads_input(network.head) ||
         std::any_of(network.layers.begin(), network.layers.end(), reads_input);
}

}  // namespace

InputDomain read_domain(const Arguments& arguments, const Graph& graph, const std::string& prefix) {
  InputDomain domain = integer_domain(graph.input_count, read_range(arguments));
  domain.divide = read_scaling(arguments, graph, prefix, "divide");
  domain.mean = read_scaling(arguments, graph, prefix, "mean");
  domain.deviation = read_scaling(arguments, graph, prefix, "std");
  return domain;
}

void refuse_wrong_scale(const Model& model, const Arguments& arguments, const std::string& prefix) {
  if (reads_inputs_directly(model.network)) return;
  const std::vector<std::int64_t> thresholds = input_thresholds(model);
  const auto [low, high] = model.domain.ranges.front();
  const std::string name = prefix.empty() ? arguments.positional.at(0) : *arguments.text("other");
  if (thresholds.empty()) {
    fail(
        "{0}: no input crosses a threshold anywhere in the range {1}:{2}, so the network is "
        "constant; give the --{3}mean, --{3}divide, --{3}std and --range of its training",
        name, low, high, prefix);
  }
  // Values of 0..1 stay below 3 when they are standardized; a few stray thresholds prove nothing.
  const auto small = std::count_if(thresholds.begin(), thresholds.end(),
                                   [](std::int64_t from) { return from <= 3; });
  if (!arguments.has("divide") && !arguments.has(prefix + "divide") && low == 0 && high >= 63 &&
      10 * small >= 9 * std::ssize(thresholds)) {
    fail(
        "{0}: its thresholds show that it expects inputs of 0..1, but the range is 0:{1}; give "
        "--{2}divide {1} (or --range 0:1 for bits, or --{2}divide 1 if the scale is right)",
        name, high, prefix);
  }
}

Images read_images(const Arguments& arguments, const Graph& graph, const InputDomain& domain) {
  const auto path = arguments.text("image");
  if (!path) fail("--image is missing; name the input or the data set");
  DataSet data(DataFile(*path),
               {Wanted::Role::Inputs, graph.input_shape, std::max(graph.logit_count, 2)});
  Images images;
  images.entry_count = data.size();
  if (const auto list = arguments.text("index")) {
    images.indices =
        parse_index_list(*list, data.size(), "the entries of " + *path, arguments.place("index"));
  } else {
    data.entry(data.size() - 1);  // a header may promise far more than the file holds
    images.indices.resize(data.size());
    std::iota(images.indices.begin(), images.indices.end(), 0);
  }
  images.points = data.points(images.indices, domain);
  for (const std::int64_t index : images.indices) {
    if (!data.labels().empty()) images.labels.push_back(data.labels()[index]);
  }
  return images;
}

}  // namespace bnn
