#include "tools/bnninfo/describe.hpp"

#include <array>

#include "formats/map/json.hpp"
#include "lib/base/error.hpp"
#include "lib/graph/builder.hpp"
#include "lib/network/summary.hpp"

namespace bnn {

template <>
inline constexpr Named<Layer::Kind> kNames<Layer::Kind>[] = {{Layer::Kind::Threshold, "threshold"},
                                                             {Layer::Kind::Sum, "sum"},
                                                             {Layer::Kind::Maximum, "maximum"},
                                                             {Layer::Kind::Minimum, "minimum"}};
template <>
inline constexpr Named<Head> kNames<Head>[] = {{Head::Logits, "logits"},
                                               {Head::Softmax, "softmax"},
                                               {Head::LogSoftmax, "log-softmax"},
                                               {Head::Sigmoid, "sigmoid"},
                                               {Head::FirstTopClass, "first-top-class"},
                                               {Head::LastTopClass, "last-top-class"}};

namespace {

constexpr int kInfoVersion = 1;

// The head comes after the last layer.
const Layer& layer_at(const Network& network, std::size_t index) {
  return index < network.layers.size() ? network.layers[index] : network.head;
}

std::string_view kind_at(const Network& network, std::size_t index) {
  if (index == network.layers.size()) return "scores";
  return name_of(network.layers[index].kind);
}

std::string interval_text(Interval interval) {
  return interval.size() == 1 ? std::to_string(interval.low)
                              : fmt::format("{}..{}", interval.low, interval.high);
}

std::string layer_table(const Network& network) {
  constexpr std::string_view kRow = "{:>5}  {:<9}  {:>8}  {:>6}  {:>9}  {:>5}  {:>9}  {:>8}  {}\n";
  std::string text = fmt::format(kRow, "layer", "kind", "neurons", "fan-in", "weights", "steps",
                                 "values", "constant", "node");
  const std::vector<LayerSummary> summaries = summarize_layers(network);
  for (std::size_t index = 0; index < summaries.size(); ++index) {
    const Layer& layer = layer_at(network, index);
    const LayerSummary& summary = summaries[index];
    const bool has_units = index < network.layers.size();
    text += fmt::format(kRow, index, kind_at(network, index), layer.neurons.size(), layer.fan_in,
                        layer.has_real_weights ? "real"
                        : layer.weights        ? interval_text(summary.weights)
                                               : "",
                        layer.activations.empty() ? "" : std::to_string(summary.most_steps),
                        has_units ? interval_text(summary.values) : "",
                        has_units ? std::to_string(summary.constant_neurons) : "", layer.name);
  }
  return text;
}

std::string knife_edge_lines(const Network& network) {
  constexpr int kMostLinesPerLayer = 100;
  std::string text;
  std::vector<int> lines(network.layers.size());
  for (const KnifeEdge& edge : list_knife_edges(network)) {
    const Layer& layer = network.layers[edge.layer];
    if (++lines[edge.layer] == kMostLinesPerLayer + 1) {
      text += fmt::format("  layer {} ({}) has more, which --json lists\n", edge.layer, layer.name);
    }
    if (lines[edge.layer] > kMostLinesPerLayer) continue;
    const bool is_input = layer.kind == Layer::Kind::Threshold;
    const int first =
        is_input ? layer.patch(layer.neurons[edge.neurons[0]].patch)[0] : edge.neurons[0];
    text += fmt::format("  layer {} ({}), {} {}", edge.layer, layer.name,
                        is_input ? "input" : "neuron", first);
    if (edge.neurons.size() > 1) text += fmt::format(" and {} more", edge.neurons.size() - 1);
    text += fmt::format(", at {} {}\n", is_input ? "value" : "sum", interval_text(edge.sums));
  }
  if (const std::size_t count = inexact_logits(network).size(); count > 0) {
    text += fmt::format("  {} of the {} logits can vary by rounding, which can decide a near tie\n",
                        count, network.head.neurons.size());
  }
  return text;
}

// The first and the last layer are often left in float on purpose.
std::string lost_sign_notes(const Network& network) {
  std::string text;
  bool follows_sum = false;
  for (const Layer& layer : network.layers) {
    if (follows_sum && layer.has_real_weights) {
      text += fmt::format(
          "note: '{}' is a hidden layer with real-valued weights; if it is meant to be binary, the "
          "export lost the Sign on its weights\n",
          layer.name);
    }
    follows_sum = follows_sum || layer.kind == Layer::Kind::Sum;
  }
  return text;
}

Json layers_json(const Network& network) {
  const std::vector<LayerSummary> summaries = summarize_layers(network);
  return json_array(summaries, [&](const LayerSummary& summary) {
    const std::size_t index = &summary - summaries.data();
    const Layer& layer = layer_at(network, index);
    const bool has_units = index < network.layers.size();
    return Json{{"kind", kind_at(network, index)},
                {"node", layer.name},
                {"neurons", layer.neurons.size()},
                {"fan_in", layer.fan_in},
                {"weights", layer.weights ? Json(summary.weights) : Json()},
                {"real_weights", layer.has_real_weights ? Json(true) : Json()},
                {"steps", layer.activations.empty() ? Json() : Json(summary.most_steps)},
                {"values", has_units ? Json(summary.values) : Json()},
                {"constant", has_units ? Json(summary.constant_neurons) : Json()}};
  });
}

}  // namespace

std::string describe_text(const ModelInfo& info) {
  const Graph& graph = info.model.graph;
  const Interval range = info.model.domain.ranges[0];
  std::string text = fmt::format("sha256  {}\n", info.source.file.sha256);
  for (const HashedFile& file : info.source.side_files) {
    text += fmt::format("        {}  {}\n", file.sha256, file.path.string());
  }
  text += fmt::format("input   {}: {} values in {}:{}\noutput  {}: {} classes\n\n",
                      shape_label(graph.input_shape), graph.input_count, range.low, range.high,
                      name_of(graph.head), info.model.class_count());
  const std::string edges = knife_edge_lines(info.model.network);
  text += fmt::format("{}\nknife edges ({}):{}", layer_table(info.model.network),
                      info.knife_edge_option, edges.empty() ? " none\n" : "\n" + edges);

  text += lost_sign_notes(info.model.network);
  return info.scale_note.empty() ? text : text + "note: " + info.scale_note + "\n";
}

std::string describe_json(const ModelInfo& info) {
  const Graph& graph = info.model.graph;
  const Network& network = info.model.network;
  const auto file_json = [](const HashedFile& file) {
    return Json{{"path", file.path.string()}, {"sha256", file.sha256}};
  };
  const auto edge_json = [](const KnifeEdge& edge) {
    return Json{{"layer", edge.layer}, {"neurons", edge.neurons}, {"sums", edge.sums}};
  };
  return json_text({{"version", kInfoVersion},
                    {"sha256", info.source.file.sha256},
                    {"side_files", json_array(info.source.side_files, file_json)},
                    {"input_shape", graph.input_shape},
                    {"range", info.model.domain.ranges[0]},
                    {"head", name_of(graph.head)},
                    {"classes", info.model.class_count()},
                    {"layers", layers_json(network)},
                    {"knife_edge", info.knife_edge_option},
                    {"knife_edges", json_array(list_knife_edges(network), edge_json)},
                    {"inexact_logits", inexact_logits(network)},
                    {"note", unless_empty(info.scale_note)}});
}

}  // namespace bnn
