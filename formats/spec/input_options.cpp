#include "formats/spec/input_options.hpp"

#include <cmath>
#include <numeric>

#include "formats/image/data_set.hpp"
#include "formats/spec/index_list.hpp"
#include "formats/spec/wrong_scale.hpp"
#include "formats/stream/text.hpp"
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

// The flags that turn the model's scaling into the remedy's, which differs in few ways.
std::string remedy_flags(const InputDomain& given, const InputDomain& remedy,
                         const std::string& prefix) {
  std::string flags = fmt::format("--{}divide {}", prefix, remedy.divide.front());
  if (remedy.mean != given.mean) flags += fmt::format(" --{}mean 0", prefix);
  if (remedy.deviation != given.deviation) flags += fmt::format(" --{}std 1", prefix);
  return flags;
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
  const auto given = [&](const std::string& option) {
    return arguments.has(option) || arguments.has(prefix + option);
  };
  // A stored spec has all four, so it always opens again.
  const bool spelt_out = given("range") && given("divide") && given("mean") && given("std");
  const std::optional<WrongScale> wrong =
      find_wrong_scale(model, {.too_large = !given("divide"), .too_small = !spelt_out});
  if (!wrong) return;
  const auto [low, high] = model.domain.ranges.front();
  const std::string name = prefix.empty() ? arguments.positional.at(0) : *arguments.text("other");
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
