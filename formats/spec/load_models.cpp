#include "formats/spec/load_models.hpp"

#include <algorithm>
#include <utility>

#include "formats/image/array.hpp"
#include "formats/image/layout.hpp"
#include "formats/spec/input_options.hpp"

#include "formats/vnnlib/vnnlib.hpp"
#include "lib/base/error.hpp"

namespace bnn {

namespace {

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

const OnnxModel& declared_onnx(ModelFile& model, const Vnnlib& file, int side) {
  const DeclaredNetwork& network = file.networks[side];
  const OnnxModel& onnx = model.onnx(file.uses_default_output ? "" : network.used_onnx_output());
  check_declaration(file, network, onnx);
  return onnx;
}

void check_second_model(const Description& description, const Vnnlib& file, const OnnxModel& first,
                        const OnnxModel& second) {
  const auto same_hash = [](const HashedFile& a, const HashedFile& b) {
    return a.sha256 == b.sha256;
  };
  if (file.networks[1].equals_first &&
      !(same_hash(first.source.file, second.source.file) &&
        std::ranges::equal(first.source.side_files, second.source.side_files, same_hash))) {
    fail("{}: {} declares no second network that differs from the first; drop the option",
         description.place("other"), file.name);
  }
  check_comparable(first, second);
}

// Rounds the file's bounds to the values of the domain.
InputDomain choose_domain(const Description& description, Vnnlib& file, const OnnxModel& first,
                          const OnnxModel& last) {
  const OnnxType type = first.source.signature.input.type;
  if (type != last.source.signature.input.type) {
    fail("{}: its input has another type than the first model's; export both with the same input",
         last.source.file.path.string());
  }
  const bool is_real = type == OnnxType::Float;
  const bool needs_grid = is_real && (sums_raw_inputs(first.graph) || sums_raw_inputs(last.graph));
  const auto levels = description.grid_levels;
  if (levels && !needs_grid) {
    fail("{}: {}, so the encoding is exact and needs no grid; drop the option",
         description.place("grid-levels"),
         is_real ? "each input meets a threshold first" : "the inputs are integers");
  }
  if (!is_real) return typed_integer_domain(file, type);
  round_real_bounds(file, needs_grid);
  return needs_grid ? grid_domain(file, levels) : float_domain(file);
}

void load_vnnlib(ModelFile& model, ModelFile& other, const Description& description,
                 LoadedQuery& loaded) {
  const auto& [path, bytes] = *description.vnnlib;
  Vnnlib file = bytes ? parse_vnnlib(*bytes, path.string()) : read_vnnlib(path);
  const bool has_two = file.networks.size() == 2;
  const OnnxModel& first = declared_onnx(model, file, 0);
  if (!has_two && description.other)
    fail("{}: {} declares no second network; drop the option", description.place("other"),
         file.name);
  if (has_two && !file.networks[1].equals_first && !description.other) {
    fail("{}: it declares a second network; give that model with --other", file.name);
  }
  const OnnxModel& second = has_two ? declared_onnx(other, file, 1) : first;
  if (has_two) check_second_model(description, file, first, second);
  const InputDomain domain = choose_domain(description, file, first, second);
  loaded.add_model(first.source, model.lowered(first, domain, loaded.knife_edges));
  if (has_two) loaded.add_model(second.source, other.lowered(second, domain, loaded.knife_edges));
  check_rounded_sums(file, loaded.query);
  loaded.query.assertions = std::exchange(file.assertions, {});
  loaded.query.limits.orders = file.orders;
  loaded.vnnlib = std::make_shared<const Vnnlib>(std::move(file));
}

}  // namespace

const OnnxModel& ModelFile::onnx(const std::string& output) {
  if (!by_output_.contains(output)) {
    by_output_.emplace(output, source_.bytes ? onnx_of_bytes(*source_.bytes, source_.path, output)
                                             : read_onnx(source_.path, output));
    by_output_.at(output).source.bytes = source_.bytes;
  }
  return by_output_.at(output);
}

std::shared_ptr<const Model> ModelFile::lowered(const OnnxModel& onnx, InputDomain domain,
                                                KnifeEdges knife_edges, Signs signs) {
  if (last_from_ != std::tuple(&onnx, knife_edges, signs) || last_->domain != domain) {
    last_ = std::make_shared<Model>(lower_onnx(onnx, std::move(domain), knife_edges, signs));
    last_from_ = {&onnx, knife_edges, signs};
  }
  if (const std::string misfit = hardware_misfit(*last_); !misfit.empty()) {
    fail("{}: {}", onnx.source.file.path.string(), misfit);
  }
  return last_;
}

LoadedQuery load_models(ModelFile& model, const Description& description) {
  LoadedQuery loaded{.knife_edges = description.knife_edge.value_or(KnifeEdges::All)};
  ModelFile other(description.other.value_or(Source{}));
  if (description.vnnlib) {
    load_vnnlib(model, description.other ? other : model, description, loaded);
    return loaded;
  }
  const auto add = [&](ModelFile& file, bool is_other) {
    const std::string output = description.output.value_or("");
    const OnnxModel& onnx =
        file.onnx(is_other ? description.other_output.value_or(output) : output);
    if (is_other) check_comparable(model.onnx(output), onnx);
    const auto lowered =
        file.lowered(onnx, read_domain(description, onnx.graph, is_other), loaded.knife_edges,
                     description.weight_flips ? Signs::Flipping : Signs::Fixed);
    refuse_wrong_scale(*lowered, onnx.source.file.path.string(), description, is_other);
    loaded.add_model(onnx.source, lowered);
  };
  add(model, false);
  if (description.other) add(other, true);
  return loaded;
}

}  // namespace bnn
