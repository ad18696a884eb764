#include "formats/map/legend_json.hpp"

#include <algorithm>
#include <functional>
#include <limits>

#include "formats/map/query_json.hpp"
#include "lib/query/cover.hpp"
#include "lib/query/region.hpp"

namespace bnn {

// Only gaps are stored.
template <>
inline constexpr Named<Reason::Kind> kNames<Reason::Kind>[] = {
    {Reason::Kind::Grid, "grid"},
    {Reason::Kind::EveryReading, "every-reading"},
    {Reason::Kind::Shard, "shard"},
    {Reason::Kind::EarlierEncoder, "earlier-encoder"}};

namespace {

constexpr Interval kIndices{0, std::numeric_limits<int>::max()};

constexpr std::size_t kMostBinaryDigits = 34;

Json lit_json(Lit lit) { return lit.is_constant() ? Json(lit == kTrue) : Json(lit.dimacs()); }

Json choice_json(const Choice& choice) {
  if (choice.is_flip())
    return {{"weight", ~choice.input}, {"variable", choice.variables.front().number}};
  return {{"input", choice.input},
          {"side", choice.side},
          {"origin", choice.origin},
          {"range", choice.range},
          {"coding", choice.is_binary() ? "binary" : "order"},
          {"variables", json_array(choice.variables, &Var::number)},
          {"marks", choice.is_binary() ? choice.bit_weights() : choice.thresholds()}};
}

Json edge_json(const Edge& edge) {
  return {{"neuron", edge.neuron},
          {"variable", edge.variable.number},
          {"may", lit_json(edge.may)},
          {"must", lit_json(edge.must)}};
}

// In columns, since a convolutional network has a hundred thousand neurons.
Json layers_json(std::span<const NeuronLabel> rest) {
  Json layers = Json::array();
  while (!rest.empty()) {
    const NeuronLabel& first = rest.front();
    const std::span labels(rest.begin(), std::ranges::find_if(rest, [&](const NeuronLabel& label) {
                             return label.copy != first.copy || label.layer != first.layer;
                           }));
    const bool has_steps = std::ranges::any_of(labels, &NeuronLabel::step);
    layers.push_back(
        {{"copy", first.copy},
         {"layer", first.layer},
         {"neurons", json_array(labels, &NeuronLabel::neuron)},
         {"steps", has_steps ? json_array(labels, &NeuronLabel::step) : Json()},
         {"literals", json_array(labels, [](auto& label) { return lit_json(label.lit); })}});
    rest = rest.subspan(labels.size());
  }
  return layers;
}

Json output_json(const OutputLabel& label) {
  return {{"copy", label.copy},
          {"winner", label.winner},
          {"loser", label.loser},
          {"strict", label.strict},
          {"literal", lit_json(label.lit)}};
}

// Version 1 has its gap in words. It took one reading of knife edges in counts, and of every head.
std::optional<Reason> gap_of_version_1(const JsonField& field, const Query& query) {
  if (is_sampled(query)) return Reason{Reason::Kind::Grid};
  const auto rounds_outputs = [&](const std::shared_ptr<const Model>& model) {
    return model && query.traits().asserted && model->graph.head == Head::Sigmoid;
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
    return query.traits().perturbs ? Interval{-range.size(), range.size()} : range;
  }

  Choice choice(const JsonField& field) const {
    if (const auto weight = field.find("weight")) {
      Choice flip = Choice::of_flip(static_cast<std::int32_t>(weight->integer(kIndices)));
      flip.variables = {var(field["variable"])};
      return flip;
    }
    Choice choice;
    choice.side = field["side"].integer({0, has_pairs(query) ? 1 : 0});
    choice.input = field["input"].integer({0, query.model->graph.input_count - 1});
    choice.range = read_interval(field["range"], values_of(choice.input));
    choice.origin = field["origin"].integer(kStoredValues);
    const bool is_binary = field["coding"].text() == "binary";
    if (!is_binary && field["coding"].text() != "order") field["coding"].refuse("order or binary");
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

Json legend_json(const Legend& legend) {
  const std::optional<Reason>& gap = legend.gap;
  return {{"gap", gap ? Json{{"kind", name_of(gap->kind)}, {"detail", gap->detail}} : Json()},
          {"knife_edge", unless_empty(legend.knife_edge)},
          {"inputs", json_array(legend.choices, choice_json)},
          {"edges", json_array(legend.edges, edge_json)},
          {"layers", layers_json(legend.neurons)},
          {"outputs", json_array(legend.outputs, output_json)}};
}

Legend read_legend(const JsonField& field, const Query& query, std::int64_t variables,
                   int map_version) {
  const LegendReader reader{query, variables};
  Legend legend;
  if (map_version == 1) {
    legend.gap = gap_of_version_1(field, query);
  } else if (const auto gap = field.find("gap")) {
    legend.gap = {(*gap)["kind"].named<Reason::Kind>(), (*gap)["detail"].text()};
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
