// `bnnbench network`: a generated network as a file.
#include <array>
#include <deque>

#include "formats/image/write_image.hpp"
#include "formats/onnx/blueprint_onnx.hpp"
#include "formats/stream/input.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"
#include "lib/synthetic/plant.hpp"
#include "lib/synthetic/random_network.hpp"
#include "lib/synthetic/twin.hpp"
#include "tools/bnnbench/commands.hpp"

namespace bnn {

namespace {

constexpr std::size_t kMostLayers = 1000;

std::int64_t layer_number(std::string_view text, std::string_view piece) {
  constexpr std::int64_t kLargest = 1 << 22;
  const std::int64_t number = parse_integer(text).value_or(0);
  if (number < 1 || number > kLargest) {
    fail("--layers: found '{}'; give sizes from 1 to {}, as in 784,200,10 or 1x28x28,8c3,16c3s2,10",
         excerpt(piece), kLargest);
  }
  return number;
}

synthetic::Grid input_grid(std::string_view piece) {
  const auto sides = split(piece, 'x');
  if (sides.size() != 3) return {layer_number(piece, piece)};
  return {layer_number(sides[0], piece), layer_number(sides[1], piece),
          layer_number(sides[2], piece)};
}

synthetic::LayerPlan layer_plan(std::string_view piece) {
  const auto parts = split(piece, 'c'), window = split(parts.back(), 's');
  if (parts.size() != 2 || window.size() > 2) return {layer_number(piece, piece)};
  return {.neurons = layer_number(parts.front(), piece),
          .kernel = static_cast<int>(layer_number(window.front(), piece)),
          .stride = window.size() == 2 ? static_cast<int>(layer_number(window.back(), piece)) : 1};
}

synthetic::Blueprint planned_network(const Arguments& arguments, Random& random) {
  const std::string layers = lower_case(arguments.text("layers").value_or(""));
  const auto pieces = split(layers, ',');
  if (pieces.size() < 2 || pieces.size() > kMostLayers) {
    fail("--layers: give the input, up to {} hidden layers and the outputs, as in 784,200,10",
         kMostLayers - 2);
  }
  const std::string fan_in_list = arguments.text("fan-in").value_or("all");
  const auto fan_ins = split(fan_in_list, ',');
  if (fan_ins.size() != 1 && fan_ins.size() != pieces.size() - 1)
    fail("--fan-in: found {} numbers; give one, or {}", fan_ins.size(), pieces.size() - 1);
  std::vector<synthetic::LayerPlan> plans;
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    synthetic::LayerPlan& plan = plans.emplace_back(layer_plan(pieces[i]));
    const std::string_view fan_in = fan_ins[fan_ins.size() == 1 ? 0 : i - 1];
    if (lower_case(fan_in) == "all") continue;
    plan.fan_in = parse_integer(fan_in).value_or(0);
    if (plan.fan_in < 1)
      fail("--fan-in: found '{}'; give a positive number or 'all'", excerpt(fan_in));
  }
  for (std::size_t i = 0; i < plans.size(); ++i) {
    if (plans[i].kernel > 0 && (i + 1 == plans.size() || (i > 0 && plans[i - 1].kernel == 0)))
      fail("--layers: convolutions come first, and the outputs are a dense layer");
  }
  return synthetic::random_network(input_grid(pieces.front()), plans, random);
}

ExitCode write_network(const Arguments& arguments) {
  if (!arguments.has("file")) fail("-o is missing; name the ONNX file to write");
  arguments.refuse("margin", !arguments.has("plant"), "it belongs to --plant");
  arguments.refuse("plant", format_ending(arguments.path("plant")) != ".npy",
                   "name a .npy file for the witness");
  refuse_overwriting(
      std::array{arguments.path("file"), arguments.path("plant"), arguments.path("twin")}, {});
  Random random(arguments.integer("seed", 0, 1LL << 62).value_or(0), 0);
  synthetic::Blueprint network = planned_network(arguments, random);

  std::deque<OutputFile> files;
  const auto add = [&](const char* option, const std::string& bytes) {
    files.emplace_back(arguments.path(option)).write(bytes);
    files.back().finish();
  };
  if (arguments.has("plant")) {
    const synthetic::Grid input = network.input;
    const Point witness =
        plant_witness(network, arguments.integer("margin", 0, 1 << 22).value_or(0), random);
    add("plant",
        npy_bytes(input.positions() == 1 ? Shape{input.channels}
                                         : Shape{input.channels, input.height, input.width},
                  witness));
  }
  add("file", blueprint_onnx(network));
  if (arguments.has("twin")) add("twin", blueprint_onnx(disguised_twin(network, random)));
  for (OutputFile& file : files) file.commit();
  return ExitCode::Success;
}

}  // namespace

Command network_command() {
  const OptionGroup options{
      "Network",
      {{"file,o", "FILE", "the ONNX file to write"},
       {"layers", "LIST",
        "the input, the hidden layers and the outputs: 784,200,10, or 1x28x28,8c3,16c3s2,10 for 8 "
        "channels of 3x3 convolutions and then 16 with stride 2"},
       {"fan-in", "LIST", "the weights of each neuron, for all layers or for each (default: all)"},
       {"seed", "N", "the same seed gives the same bytes (default: 0)"},
       {"plant", "FILE.npy", "give the last class to little but one random input, and write that"},
       {"margin", "N", "so many neurons of the last hidden layer may differ from that input's (0)"},
       {"twin", "FILE", "also write an equivalent network in disguise"}}};
  return {"network",
          "--layers LIST -o FILE [options]",
          "Write a random network with balanced neurons and classes. Query it with --range 0:1.",
          0,
          0,
          {options},
          write_network};
}

}  // namespace bnn
