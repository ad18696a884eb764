#include "tools/bnninfo/info_command.hpp"

#include <fmt/format.h>

#include <set>

#include "formats/map/json.hpp"
#include "formats/spec/input_options.hpp"
#include "formats/spec/option_table.hpp"
#include "formats/stream/output.hpp"
#include "lib/base/error.hpp"
#include "lib/query/witness.hpp"
#include "tools/bnninfo/describe.hpp"
#include "tools/common/progress.hpp"

namespace bnn {
namespace {

std::string predictions(const Arguments& arguments, const Model& model) {
  refuse_wrong_scale(model, arguments);
  const Images images = read_images(arguments, model.graph, model.domain);
  ProgressBar progress("predicting");
  std::string text;
  std::vector<std::int64_t> in_doubt;
  for (std::size_t i = 0; i < images.points.size(); ++i) {
    progress.show(static_cast<double>(i) / images.points.size());
    const Point& point = images.points[i];
    const auto [top, doubt, rivals] = predict(model, point);
    text +=
        arguments.has("json")
            ? json_object(
                  {{"index", to_json(images.indices[i])},
                   {"class", to_json(top.value)},
                   {"doubt", doubt.empty() ? "" : "true"},
                   {"logits", json_array(run(model.graph, model.domain.to_floats(point)).logits)}})
            : fmt::format("{},{}", images.indices[i], top.value);
    text += '\n';
    if (!doubt.empty()) in_doubt.push_back(images.indices[i]);
  }
  progress.clear();
  if (!in_doubt.empty() && !arguments.has("json")) {
    fmt::print(stderr, "note: runtimes may disagree on the class of these entries: {}\n",
               fmt::join(in_doubt, ","));
  }
  return text;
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
          {{"predict", "", "print index,class for each entry of --image"},
           {"knife-edge", "WHICH", "the knife edges to list: all (default), sums or none"},
           {"json", "", "print JSON: one object, or with --predict one for each entry"}}};
}

void print_info(const Arguments& arguments) {
  for (const char* option : {"image", "index"}) {
    if (arguments.has(option) && !arguments.has("predict")) {
      fail("--{} is only read with --predict; add that, or drop it", option);
    }
  }
  const KnifeEdges knife_edges = read_choice(arguments, "knife-edge", KnifeEdges::All);
  const OnnxModel onnx = read_onnx(arguments.positional[0]);
  const Model model = lower_onnx(onnx, read_domain(arguments, onnx.graph), knife_edges);
  if (arguments.has("predict")) return write_file("-", predictions(arguments, model));
  const ModelInfo info{onnx.source, model, choices_of("knife-edge")[static_cast<int>(knife_edges)],

                       wrong_scale_note(arguments, model)};
  write_file("-", arguments.has("json") ? describe_json(info) : describe_text(info));
}

}  // namespace bnn
