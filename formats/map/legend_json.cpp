#include "formats/map/legend_json.hpp"

#include <algorithm>
#include <functional>
#include <limits>

#include "formats/map/names.hpp"
#include "formats/map/query_json.hpp"
#include "lib/compile/assertion_circuit.hpp"

namespace bnn {
namespace {

constexpr Interval kIndices{0, std::numeric_limits<int>::max()};
constexpr std::string_view kEntryGap = "\n   ";
constexpr std::size_t kMostBinaryDigits = 34;

std::string lit_json(Lit lit) {
  return lit.is_constant() ? to_json(lit == kTrue) : to_json(lit.dimacs());
}

std::string var_json(Var var) { return to_json(var.number); }

std::string choice_json(const Choice& choice) {
  return json_object(
      {{"input", to_json(choice.input)},
       {"side", to_json(choice.side)},
       {"origin", to_json(choice.origin)},
       {"range", interval_json(choice.range)},
       {"coding", to_json(std::string_view(spelling::kCoding[choice.coding.index()]))},
       {"variables", json_array(choice.variables, var_json)},
       {"marks", json_array(choice.is_binary() ? choice.bit_weights() : choice.thresholds())}});
}

std::string edge_json(const Edge& edge) {
  return json_object({{"neuron", to_json(edge.neuron)},
                      {"variable", var_json(edge.variable)},
                      {"may", lit_json(edge.may)},
                      {"must", lit_json(edge.must)}});
}

using LayerLabels = std::span<const NeuronLabel>;

std::vector<LayerLabels> split_by_layer(LayerLabels labels) {
  std::vector<LayerLabels> layers;
  while (!labels.empty()) {
    const auto end = std::find_if(labels.begin(), labels.end(), [&](const NeuronLabel& label) {
      return label.copy != labels.front().copy || label.layer != labels.front().layer;
    });
    layers.push_back(labels.first(end - labels.begin()));
    labels = labels.subspan(layers.back().size());
  }
  return layers;
}

// In columns, since a convolutional network has a hundred thousand of them.
std::string layer_json(LayerLabels labels) {
  const bool has_steps =
      std::any_of(labels.begin(), labels.end(), [](const auto& label) { return label.step != 0; });
  const auto step_json = [](const NeuronLabel& label) { return to_json(label.step); };
  return json_object(
      {{"copy", to_json(labels.front().copy)},
       {"layer", to_json(labels.front().layer)},
       {"neurons", json_array(labels, [](const auto& label) { return to_json(label.neuron); })},
       {"steps", has_steps ? json_array(labels, step_json) : ""},
       {"literals", json_array(labels, [](const auto& label) { return lit_json(label.lit); })}});
}

std::string output_json(const OutputLabel& label) {
  return json_object({{"copy", to_json(label.copy)},
                      {"winner", to_json(label.winner.value)},
                      {"loser", to_json(label.loser.value)},
                      {"strict", to_json(label.strict)},
                      {"literal", lit_json(label.lit)}});
}

std::string gap_json(const Reason& gap) {
  return json_object(
      {{"kind", to_json(spelling::of(spelling::kGap, gap.kind))}, {"detail", to_json(gap.detail)}});
}

// Version 1 has its gap in words. It took one reading of knife edges in counts, and of every head.
std::optional<Reason> gap_of_version_1(const JsonField& field, const Query& query) {
  if (is_sampled(query)) return Reason{Reason::Kind::Grid};
  const auto rounds_outputs = [&](const std::shared_ptr<const Model>& model) {
    return model && query.property == Property::Assertions && model->graph.head == Head::Sigmoid;
  };
  if (rounds_outputs(query.model) || rounds_outputs(query.other))
    return Reason{Reason::Kind::EarlierEncoder, "the last Sigmoid"};
  if (const std::string& edge = field["exact_edge"].text(); !edge.empty())
    return Reason{Reason::Kind::EarlierEncoder, edge};
  const std::string& words = field["incomplete_because"].text();
  if (words.empty()) return std::nullopt;
  return Reason{Reason::Kind::Remark, words};
}

struct LegendReader {
  const Query& query;
  std::int64_t variables;

  Var var(const JsonField& field) const {
    return {static_cast<std::int32_t>(field.integer({1, variables}))};
  }

  Lit lit(const JsonField& field) const {
    if (field.is_boolean()) return Lit::constant(field.boolean());
    const std::int64_t number = field.integer({-variables, variables});
    if (number == 0) field.refuse("a literal");
    return Lit::from_dimacs(static_cast<std::int32_t>(number));
  }

  Interval values_of(int input) const {
    const Interval range = query.model->domain.ranges[input];
    return query.property == Property::Universal ? Interval{-range.size(), range.size()} : range;
  }

  Choice choice(const JsonField& field) const {
    const bool pairs = query.property == Property::GlobalRobustness ||
                       (query.property == Property::Assertions && query.other);
    Choice choice;
    choice.side = field["side"].integer({0, pairs ? 1 : 0});
    choice.input = field["input"].integer({0, query.model->graph.input_count - 1});
    choice.range = read_interval(field["range"], values_of(choice.input));
    choice.origin = field["origin"].integer(kStoredValues);
    const bool is_binary = field["coding"].one_of(spelling::kCoding) == 1;
    const JsonField marks = field["marks"];
    const auto values =
        marks.integers(is_binary ? Interval{1, choice.range.size()}
                                 : Interval{choice.range.low + 1, choice.range.high});
    if (is_binary) {
      if (values.size() > kMostBinaryDigits) marks.refuse("fewer marks");
      choice.coding = BitWeights{values};
    } else {
      if (!std::is_sorted(values.begin(), values.end(), std::less_equal()))
        marks.refuse("ascending marks");
      choice.coding = Thresholds{values};
    }
    for (const JsonField& variable : field["variables"].elements(values.size())) {
      choice.variables.push_back(var(variable));
    }
    return choice;
  }

  void add_layer(const JsonField& field, std::vector<NeuronLabel>& labels) const {
    const int copy = field["copy"].integer(kIndices);
    const int layer = field["layer"].integer(kIndices);
    const std::vector<std::int64_t> neurons = field["neurons"].integers(kIndices);
    const std::vector<JsonField> literals = field["literals"].elements(neurons.size());
    std::vector<JsonField> steps;
    if (field.find("steps")) steps = field["steps"].elements(neurons.size());
    for (std::size_t index = 0; index < neurons.size(); ++index) {
      const int step = steps.empty() ? 0 : steps[index].integer(kIndices);
      labels.push_back({copy, layer, static_cast<int>(neurons[index]), step, lit(literals[index])});
    }
  }

  OutputLabel output(const JsonField& field) const {
    const Interval classes{0, query.model->class_count() - 1};
    return {static_cast<int>(field["copy"].integer(kIndices)),
            {static_cast<int>(field["winner"].integer(classes))},
            {static_cast<int>(field["loser"].integer(classes))},
            field["strict"].boolean(),
            lit(field["literal"])};
  }
};

}  // namespace

std::string legend_json(const Legend& legend) {
  return json_object({{"gap", legend.gap ? gap_json(*legend.gap) : ""},
                      {"knife_edge", legend.knife_edge.empty() ? "" : to_json(legend.knife_edge)},
                      {"inputs", json_array(legend.choices, choice_json, kEntryGap)},
                      {"edges", json_array(legend.edges, edge_json, kEntryGap)},
                      {"layers", json_array(split_by_layer(legend.neurons), layer_json, kEntryGap)},
                      {"outputs", json_array(legend.outputs, output_json, kEntryGap)}},
                     "\n  ");
}

Legend read_legend(const JsonField& field, const Query& query, std::int64_t variables,
                   int map_version) {
  const LegendReader reader{query, variables};
  Legend legend;
  if (map_version == 1) {
    legend.gap = gap_of_version_1(field, query);
  } else if (const auto gap = field.find("gap")) {
    legend.gap = {static_cast<Reason::Kind>((*gap)["kind"].one_of(spelling::kGap)),
                  (*gap)["detail"].text()};
  }
  if (const auto edge = field.find("knife_edge")) legend.knife_edge = edge->text();
  for (const JsonField& choice : field["inputs"].elements()) {
    legend.choices.push_back(reader.choice(choice));
  }
  for (const JsonField& edge : field["edges"].elements()) {
    legend.edges.push_back({edge["neuron"].text(), reader.var(edge["variable"]),
                            reader.lit(edge["may"]), reader.lit(edge["must"])});
  }
  for (const JsonField& layer : field["layers"].elements()) reader.add_layer(layer, legend.neurons);
  for (const JsonField& output : field["outputs"].elements()) {
    legend.outputs.push_back(reader.output(output));
  }
  return legend;
}

}  // namespace bnn
