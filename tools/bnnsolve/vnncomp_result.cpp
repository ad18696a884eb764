#include "tools/bnnsolve/vnncomp_result.hpp"

#include <fmt/core.h>

#include "formats/stream/text.hpp"
#include "formats/vnnlib/vnnlib.hpp"
#include "lib/base/error.hpp"

namespace bnn {
namespace {

// As doubles, so that a checker which compares them with the bounds in doubles sees these values.
struct AssignedTensor {
  const DeclaredTensor* declared;
  std::vector<double> values;
};

void assign_network(const LoadedQuery& loaded, int side, const Point& point,
                    std::vector<AssignedTensor>& tensors) {
  const Vnnlib& file = *loaded.vnnlib;
  const DeclaredNetwork& network = file.networks[side];
  const Model& model = side == 0 ? *loaded.query.model : *loaded.query.other;
  const std::vector<float> inputs = model.domain.to_floats(point);
  tensors.push_back({&network.input});
  for (int input = 0; input < inputs.size(); ++input) {
    const auto stand_in = file.stand_ins.find({input, inputs[input]});
    const bool is_own = stand_in == file.stand_ins.end() || network.input.type != OnnxType{};
    tensors.back().values.push_back(is_own ? inputs[input] : stand_in->second);
  }
  const std::filesystem::path& path = (side == 0 ? loaded.model : *loaded.other).file.path;
  for (int number = 0; number < network.outputs.size(); ++number) {
    const DeclaredTensor& output = network.outputs[number];
    const Graph graph = &output == &network.output()
                            ? model.graph
                            : read_onnx(path, network.onnx_output(number)).graph;
    check_output_size(file, output, graph);
    const std::vector<float> values = run(graph, inputs).outputs;
    tensors.push_back({&output, {values.begin(), values.end()}});
  }
}

std::string version_one_text(const std::vector<AssignedTensor>& tensors) {
  std::vector<std::string> entries;
  for (const auto& [declared, values] : tensors) {
    for (std::size_t index = 0; index < values.size(); ++index) {
      entries.push_back(fmt::format("({}_{} {})", declared->name, index, values[index]));
    }
  }
  return "(" + join(entries, "\n ") + ")\n";
}

std::string version_two_text(const std::vector<AssignedTensor>& tensors) {
  std::string text;
  for (const auto& [declared, values] : tensors) {
    text += declared->declaration() + "\n";
    for (const double value : values) {
      text += declared->is_integer() ? fmt::format("{:.0f}", value) : vnnlib_number(value);
      text += "\n";
    }
  }
  return text;
}

}  // namespace

std::string vnncomp_result(const LoadedQuery& loaded, const Answer& answer, bool timed_out) {
  if (answer.verdict == Verdict::Unsat) return "unsat\n";
  if (answer.verdict != Verdict::Sat || !answer.witness) {
    return timed_out ? "timeout\n" : "unknown\n";
  }
  invariant(loaded.vnnlib != nullptr);
  std::vector<AssignedTensor> tensors;
  for (int side = 0; side < answer.witness->points.size(); ++side) {
    assign_network(loaded, side, answer.witness->points[side], tensors);
  }
  const bool is_version_one = loaded.vnnlib->networks.front().name.empty();
  return "sat\n" + (is_version_one ? version_one_text(tensors) : version_two_text(tensors));
}

}  // namespace bnn
