#include "formats/info/info_command.hpp"

#include <set>

#include "formats/info/describe.hpp"
#include "formats/io/output.hpp"
#include "formats/io/progress.hpp"
#include "formats/map/json.hpp"
#include "formats/query/input_options.hpp"
#include "formats/query/option_table.hpp"
#include "lib/base/error.hpp"
#include "lib/network/summary.hpp"

namespace bnn {
namespace {

std::string predictions(const Arguments& arguments, const Model& model) {
  refuse_wrong_scale(model, arguments);
  const Images images = read_images(arguments, model.graph, model.domain);
  ProgressBar progress("predicting");
  std::string text;
  for (std::size_t i = 0; i < images.points.size(); ++i) {
    progress.show(static_cast<double>(i) / images.points.size());
    const std::vector<float> logits = evaluate_logits(model.network, images.points[i]);
    const int top = top_class(logits, model.graph.head).value;
    text += arguments.has("json") ? json_object({{"index", to_json(images.indices[i])},
                                                 {"class", to_json(top)},
                                                 {"logits", json_array(logits)}})
                                  : fmt::format("{},{}", images.indices[i], top);
    text += '\n';
  }
  return text;
}

std::optional<std::int64_t> count_edge_neurons_under_all(const Model& model) try {
  std::set<std::pair<int, int>> neurons;
  for (const KnifeEdge& edge :
       list_knife_edges(lower(model.graph, model.domain, KnifeEdges::All).network)) {
    for (const int neuron : edge.neurons) neurons.emplace(edge.layer, neuron);
  }
  return neurons.size();
} catch (const Error&) {
  return std::nullopt;
}

std::string wrong_scale_note(const Arguments& arguments, const Model& model) try {
  refuse_wrong_scale(model, arguments);
  return "";
} catch (const Error& error) {
  return error.what();
}

}  // namespace

OptionGroup info_options() {
  return {"Output",
          {{"predict", "", "print index,class for each entry of --image, by the integer network"},
           {"knife-edge", "WHICH", "the knife edges to list: sums (default), all or none"},
           {"json", "", "print JSON: one object, or with --predict one for each entry"}}};
}

void print_info(const Arguments& arguments) {
  for (const char* option : {"image", "index"}) {
    if (arguments.has(option) && !arguments.has("predict")) {
      fail("--{} is only read with --predict; add that, or drop it", option);
    }
  }
  const KnifeEdges knife_edges = read_choice(arguments, "knife-edge", KnifeEdges::Sums);
  const OnnxModel onnx = read_onnx(arguments.positional[0]);
  const Model model = lower_onnx(onnx, read_domain(arguments, onnx.graph), knife_edges);
  if (arguments.has("predict")) return write_file("-", predictions(arguments, model));
  const ModelInfo info{
      onnx.source, model, choices_of("knife-edge")[static_cast<int>(knife_edges)],
      knife_edges == KnifeEdges::All ? std::nullopt : count_edge_neurons_under_all(model),
      wrong_scale_note(arguments, model)};
  write_file("-", arguments.has("json") ? describe_json(info) : describe_text(info));
}

}  // namespace bnn
