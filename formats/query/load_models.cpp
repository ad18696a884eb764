#include "formats/query/load_models.hpp"

#include "formats/image/array.hpp"
#include "formats/image/layout.hpp"
#include "formats/query/input_options.hpp"
#include "formats/query/option_table.hpp"
#include "formats/vnnlib/vnnlib.hpp"
#include "lib/base/error.hpp"

namespace bnn {

namespace {

OnnxModel read_noted_onnx(const std::filesystem::path& path, LoadedQuery& loaded) {
  OnnxModel model = read_onnx(path);
  loaded.inputs.push_back(path);
  for (const HashedFile& side_file : model.source.side_files) {
    loaded.inputs.push_back(path.parent_path() / side_file.path);
  }
  return model;
}

std::shared_ptr<const Model> shared_model(const OnnxModel& onnx, InputDomain domain,
                                          KnifeEdges knife_edges) {
  return std::make_shared<Model>(lower_onnx(onnx, std::move(domain), knife_edges));
}

void check_comparable(const OnnxModel& first, const OnnxModel& second) {
  const Graph &one = first.graph, &two = second.graph;
  const std::string name = second.source.file.path.string();
  if (!shapes_agree(one.input_shape, two.input_shape)) {
    fail("{}: it takes {} inputs, but the first model takes {}; export both with the same input",
         name, shape_text(two.input_shape), shape_text(one.input_shape));
  }
  if (std::max(one.logit_count, 2) != std::max(two.logit_count, 2)) {
    fail("{}: it has {} outputs, but the first model has {}; both need the same classes", name,
         two.logit_count, one.logit_count);
  }
}

void lower_for_vnnlib(const Arguments& arguments, const OnnxModel& model,
                      const std::optional<OnnxModel>& other, LoadedQuery& loaded) {
  Vnnlib file = read_vnnlib(*arguments.text("vnnlib"));
  const bool wants_other = file.networks.size() == 2 && !file.networks[1].equals_first;
  if (wants_other && !other) {
    fail("{}: it declares a second network; give that model with --other", file.name);
  }
  if (!wants_other && other) {
    fail("{}: {} declares no second network that differs from the first; drop the option",
         arguments.place("other"), file.name);
  }
  const Graph& last_graph = other ? other->graph : model.graph;
  check_declaration(file, file.networks.front(), model.graph);
  check_declaration(file, file.networks.back(), last_graph);

  const bool sums_first = sums_raw_inputs(model.graph) || sums_raw_inputs(last_graph);
  const auto levels = arguments.integer("grid-levels", 2, 1 << 16);
  if (levels && !sums_first) {
    fail(
        "{}: each input meets a threshold first, so the encoding is exact and needs no grid; drop "
        "the option",
        arguments.place("grid-levels"));
  }
  const InputDomain domain = sums_first ? grid_domain(file, levels) : float_domain(file);
  Query& query = loaded.query;
  query.model = shared_model(model, domain, loaded.knife_edges);
  if (file.networks.size() == 2) {
    query.other = other ? shared_model(*other, domain, loaded.knife_edges) : query.model;
    loaded.other = other ? other->source : model.source;
  }
  query.assertions = std::move(file.assertions);
}

}  // namespace

LoadedQuery load_models(const Arguments& arguments, Property property) {
  LoadedQuery loaded;
  loaded.query.property = property;
  loaded.knife_edges = read_choice(arguments, "knife-edge", KnifeEdges::Sums);
  const OnnxModel model = read_noted_onnx(arguments.positional.at(0), loaded);
  loaded.model = model.source;
  std::optional<OnnxModel> other;
  if (const auto path = arguments.text("other")) {
    other = read_noted_onnx(*path, loaded);
    check_comparable(model, *other);
    loaded.other = other->source;
  }
  if (property == Property::Assertions) {
    lower_for_vnnlib(arguments, model, other, loaded);
    return loaded;
  }
  const auto lower_scaled = [&](const OnnxModel& onnx, const std::string& prefix) {
    auto lowered =
        shared_model(onnx, read_domain(arguments, onnx.graph, prefix), loaded.knife_edges);
    refuse_wrong_scale(*lowered, arguments, prefix);
    return lowered;
  };
  loaded.query.model = lower_scaled(model, "");
  if (other) loaded.query.other = lower_scaled(*other, "other-");
  return loaded;
}

}  // namespace bnn
