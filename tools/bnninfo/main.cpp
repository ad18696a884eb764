#include <fmt/format.h>

#include <set>

#include <set>
#include "formats/map/json.hpp"
#include "formats/spec/input_options.hpp"

#include "formats/stream/output.hpp"
#include "lib/base/error.hpp"
#include "lib/query/witness.hpp"
#include "tools/bnninfo/describe.hpp"
#include "tools/common/progress.hpp"
#include "tools/common/query_options.hpp"

namespace bnn {
namespace {

std::string predictions(const Images& images, const std::shared_ptr<const Model>& common,
                        bool as_json) {
  ProgressBar progress("predicting");
  std::string text;
  std::vector<std::int64_t> in_doubt;
  for (std::size_t i = 0; i < images.points.size(); ++i) {
    progress.show(static_cast<double>(i) / images.points.size());
    const Point& point = images.points[i];
    const std::shared_ptr<const Model> own = images.model_at(i, common);
    const Model& model = *own;
    if (const std::string misfit = hardware_misfit(model, point, point); !misfit.empty()) {
      fail("entry {}: {}", images.indices[i], misfit);
    }
    const auto [top, doubt, rivals] = predict(model, point);
    text += as_json ? json_text({{"index", images.indices[i]},
                                 {"class", top},
                                 {"doubt", doubt.empty() ? Json() : Json(true)},
                                 {"logits",
                                  json_array(run(model.graph, model.domain.to_floats(point)).logits,
                                             number_json)}})
                    : fmt::format("{},{}\n", images.indices[i], top.value);
    if (!doubt.empty()) in_doubt.push_back(images.indices[i]);
  }
  progress.clear();
  if (!in_doubt.empty() && !as_json) {
    fmt::print(stderr, "note: runtimes may disagree on the class of these entries: {}\n",
               fmt::join(in_doubt, ","));
  }
  return text;
}

OptionGroup info_options() {
  return {"Output",
          {{"predict", "", "print index,class for each entry of --image"},
           {"knife-edge", "WHICH", "the knife edges to list: all (default), sums or none"},
           {"json", "", "print JSON: one object, or with --predict one for each entry"}}};
}

OptionGroup input_options() {
  const std::set<std::string> names = {"image",  "index", "features", "range",
                                       "divide", "mean",  "std",      "output"};
  OptionGroup group{"Input options", query_options().options};
  std::erase_if(group.options, [&](const Option& option) { return !names.contains(option.name); });
  return group;
}

void print_info(const Arguments& arguments) {
  for (const char* option : {"image", "index"}) {
    if (arguments.has(option) && !arguments.has("predict")) {
      fail("--{} is only read with --predict; add that, or drop it", option);
    }
  }
  const Description description = describe_query(arguments);
  const KnifeEdges knife_edges = description.knife_edge.value_or(KnifeEdges::All);
  const OnnxModel onnx = read_onnx(arguments.positional[0], description.output.value_or(""));
  const Model model = lower_onnx(onnx, read_domain(description, onnx.graph), knife_edges);
  ModelInfo info{onnx.source, model, name_of(knife_edges)};
  try {
    refuse_wrong_scale(model, arguments.positional[0], description);
  } catch (const Error& error) {
    if (arguments.has("predict")) throw;
    info.scale_note = error.what();
  }
  if (std::string misfit = hardware_misfit(model); !misfit.empty())
    info.scale_note = std::move(misfit);
  if (arguments.has("predict"))
    return write_file(
        "-", predictions(read_images(description, model), std::make_shared<const Model>(model),
                         arguments.has("json")));
  write_file("-", arguments.has("json") ? describe_json(info) : describe_text(info));
}

}  // namespace
}  // namespace bnn

int main(int argc, char** argv) {
  const bnn::Command command{
      .synopsis = "MODEL.onnx [--image FILE --predict] [options]",
      .summary = "Prints the integer layers that the model imports as, and its knife edges.",
      .least_positional = 1,
      .most_positional = 1,
      .groups = {bnn::info_options(), bnn::input_options()},
      .run = [](const bnn::Arguments& arguments) {
        bnn::print_info(arguments);
        return bnn::ExitCode::Success;
      }};
  return bnn::run_program({"bnninfo", "show a binarized neural network as imported", {command}},
                          argc, argv);
}
