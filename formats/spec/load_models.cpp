#include "formats/spec/load_models.hpp"

#include <algorithm>
#include <utility>

#include "formats/image/array.hpp"
#include "formats/image/layout.hpp"
#include "formats/spec/input_options.hpp"
#include "formats/spec/option_table.hpp"
#include "formats/vnnlib/vnnlib.hpp"
#include "lib/base/error.hpp"

namespace bnn {

namespace {

OnnxModel read_noted_onnx(const std::filesystem::path& path, LoadedQuery& loaded,
                          const std::string& output = "") {
  OnnxModel model = read_onnx(path, output);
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

OnnxModel read_declared_onnx(const std::filesystem::path& path, const Vnnlib& file, int side,
                             LoadedQuery& loaded) {
  const DeclaredNetwork& network = file.networks[side];
  OnnxModel model =
      read_noted_onnx(path, loaded, file.uses_default_output ? "" : network.used_onnx_output());
  check_declaration(file, network, model);
  return model;
}

// Nothing where the first model serves for the second network too, or there is none.
std::optional<OnnxModel> read_second_onnx(const Arguments& arguments, const Vnnlib& file,
                                          const OnnxModel& first, LoadedQuery& loaded) {
  const std::optional<std::string> path = arguments.text("other");
  if (file.networks.size() == 1) {
    if (!path) return std::nullopt;
    fail("{}: {} declares no second network; drop the option", arguments.place("other"), file.name);
  }
  const DeclaredNetwork &one = file.networks[0], &two = file.networks[1];
  if (!two.equals_first && !path) {
    fail("{}: it declares a second network; give that model with --other", file.name);
  }
  if (!path && two.used_onnx_output() == one.used_onnx_output()) {
    check_declaration(file, two, first);
    return std::nullopt;
  }
  OnnxModel second = read_declared_onnx(path.value_or(first.source.file.path), file, 1, loaded);
  const auto same_hash = [](const HashedFile& a, const HashedFile& b) {
    return a.sha256 == b.sha256;
  };
  if (two.equals_first &&
      !(same_hash(first.source.file, second.source.file) &&
        std::ranges::equal(first.source.side_files, second.source.side_files, same_hash))) {
    fail("{}: {} declares no second network that differs from the first; drop the option",
         arguments.place("other"), file.name);
  }
  check_comparable(first, second);
  return second;
}

// Rounds the file's bounds to the values of the domain.
InputDomain choose_domain(const Arguments& arguments, Vnnlib& file, const OnnxModel& first,
                          const OnnxModel& last) {
  const OnnxType type = first.source.signature.input.type;
  if (type != last.source.signature.input.type) {
    fail("{}: its input has another type than the first model's; export both with the same input",
         last.source.file.path.string());
  }
  const bool is_real = type == OnnxType::Float;
  const bool needs_grid = is_real && (sums_raw_inputs(first.graph) || sums_raw_inputs(last.graph));
  const auto levels = arguments.integer("grid-levels", 2, 1 << 16);
  if (levels && !needs_grid) {
    fail("{}: {}, so the encoding is exact and needs no grid; drop the option",
         arguments.place("grid-levels"),
         is_real ? "each input meets a threshold first" : "the inputs are integers");
  }
  if (!is_real) return typed_integer_domain(file, type);
  round_real_bounds(file, needs_grid);
  return needs_grid ? grid_domain(file, levels) : float_domain(file);
}

void load_vnnlib(const Arguments& arguments, LoadedQuery& loaded) {
  Vnnlib file = read_vnnlib(*arguments.text("vnnlib"));
  const OnnxModel model = read_declared_onnx(arguments.positional.at(0), file, 0, loaded);
  const std::optional<OnnxModel> other = read_second_onnx(arguments, file, model, loaded);
  const InputDomain domain = choose_domain(arguments, file, model, other ? *other : model);
  Query& query = loaded.query;
  loaded.model = model.source;
  query.model = shared_model(model, domain, loaded.knife_edges);
  if (file.networks.size() == 2) {
    query.other = other ? shared_model(*other, domain, loaded.knife_edges) : query.model;
    loaded.other = other ? other->source : model.source;
  }
  check_rounded_sums(file, query);
  query.assertions = std::exchange(file.assertions, {});
  loaded.vnnlib = std::make_shared<const Vnnlib>(std::move(file));
}

}  // namespace

LoadedQuery load_models(const Arguments& arguments, Property property) {
  LoadedQuery loaded;
  loaded.query.property = property;
  loaded.knife_edges = read_choice(arguments, "knife-edge", KnifeEdges::All);
  if (property == Property::Assertions) {
    load_vnnlib(arguments, loaded);
    return loaded;
  }
  const OnnxModel model = read_noted_onnx(arguments.positional.at(0), loaded);
  loaded.model = model.source;
  std::optional<OnnxModel> other;
  if (const auto path = arguments.text("other")) {
    other = read_noted_onnx(*path, loaded);
    check_comparable(model, *other);
    loaded.other = other->source;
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
