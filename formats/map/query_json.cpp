#include "formats/map/query_json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "formats/spec/named_inputs.hpp"
#include "lib/query/validate.hpp"

namespace bnn {

template <>
inline constexpr Named<InputDomain::Kind> kNames<InputDomain::Kind>[] = {
    {InputDomain::Kind::Integers, "integers"},
    {InputDomain::Kind::Floats, "floats"},
    {InputDomain::Kind::Grid, "grid"},
    {InputDomain::Kind::Steps, "steps"}};

namespace {

constexpr Interval kCosts{0, std::numeric_limits<std::int64_t>::max()};

// One entry for each input, or a single one when all are equal.
template <typename Value, typename Convert = std::identity>
Json per_input_json(const std::vector<Value>& values, Convert convert = {}) {
  if (values.empty()) return {};
  const bool equal =
      std::adjacent_find(values.begin(), values.end(), std::not_equal_to()) == values.end();
  return json_array(std::span(values).first(equal ? 1 : values.size()), convert);
}

template <typename Read>
auto read_per_input(const JsonField& field, int input_count, Read read) {
  std::vector<decltype(read(field))> values;
  for (const JsonField& element : field.elements()) values.push_back(read(element));
  if (values.size() == 1) values.resize(input_count, values.front());
  if (values.size() != input_count) field.refuse(fmt::format("1 or {} entries", input_count));
  return values;
}

std::vector<JsonField> elements_of(const JsonField& field, const std::string& key) {
  return field.find(key) ? field[key].elements() : std::vector<JsonField>();
}

float read_float(const JsonField& field) {
  const double number = field.number();
  if (std::abs(number) > std::numeric_limits<float>::max()) field.refuse("a finite float32");
  return static_cast<float>(number);
}

float read_divisor(const JsonField& field) {
  const float divisor = read_float(field);
  if (divisor == 0) field.refuse("a number other than 0");
  return divisor;
}

std::vector<float> read_levels(const JsonField& field) {
  std::vector<float> levels;
  for (const JsonField& level : field.elements()) levels.push_back(read_float(level));
  if (!std::is_sorted(levels.begin(), levels.end())) field.refuse("ascending numbers");
  return levels;
}

Json operand_json(const std::optional<Operand>& operand) {
  if (!operand) return {};
  return {{operand->kind == Operand::Kind::Input ? "input" : "output", operand->index},
          {"side", operand->side != 0 ? Json(operand->side) : Json()}};
}

std::optional<Operand> read_operand(const std::optional<JsonField>& field, const Query& query) {
  if (!field) return std::nullopt;
  const int side = field->find("side") ? (*field)["side"].integer({0, query.other ? 1 : 0}) : 0;
  const Graph& graph = (side == 0 ? query.model : query.other)->graph;
  if (const std::optional<JsonField> input = field->find("input")) {
    return Operand{Operand::Kind::Input, side,
                   static_cast<int>(input->integer({0, graph.input_count - 1}))};
  }
  return Operand{Operand::Kind::Output, side,
                 static_cast<int>((*field)["output"].integer({0, graph.output_count - 1}))};
}

Json assertion_json(const Assertion& assertion) {
  if (assertion.kind != Assertion::Kind::Compare) {
    return {{assertion.kind == Assertion::Kind::All ? "all" : "any",
             json_array(assertion.parts, assertion_json)}};
  }
  const auto& [left, right, offset, strict, line, sum] = assertion.comparison;
  const auto summand_json = [](const Summand& summand) {
    return Json{{"of", operand_json(summand.input)}, {"sign", summand.sign}};
  };
  return {{"sum", unless_empty(json_array(sum, summand_json))},
          {"left", operand_json(left)},
          {"right", operand_json(right)},
          {strict ? "above" : "at_least", number_json(offset)},
          {"line", line}};
}

Assertion read_assertion(const JsonField& field, const Query& query) {
  Assertion assertion;
  const std::optional<JsonField> any = field.find("any");
  if (const std::optional<JsonField> parts = any ? any : field.find("all")) {
    assertion.kind = any ? Assertion::Kind::Any : Assertion::Kind::All;
    for (const JsonField& part : parts->elements()) {
      assertion.parts.push_back(read_assertion(part, query));
    }
    return assertion;
  }
  assertion.kind = Assertion::Kind::Compare;
  Comparison& comparison = assertion.comparison;
  comparison.left = read_operand(field.find("left"), query);
  comparison.right = read_operand(field.find("right"), query);
  if (comparison.left && comparison.right &&
      (comparison.left->kind == Operand::Kind::Input ||
       comparison.right->kind == Operand::Kind::Input)) {
    field.refuse("a bound on one input, or a comparison of outputs");
  }
  for (const JsonField& summand : elements_of(field, "sum")) {
    const Operand input = read_operand(summand["of"], query).value();
    if (input.kind != Operand::Kind::Input || comparison.left || comparison.right)
      summand.refuse("a sum of inputs alone");
    comparison.sum.push_back({input, summand["sign"].integer({-1, 1}) < 0 ? -1 : 1});
  }
  comparison.strict = field.find("above").has_value();
  comparison.offset = field[comparison.strict ? "above" : "at_least"].number();
  comparison.line = field["line"].integer({0, std::numeric_limits<int>::max()});
  return assertion;
}

double read_distance(const JsonField& field) {
  if (field.number() < 0) field.refuse("a number from 0 up");
  return field.number();
}

Point read_point(const JsonField& field, std::span<const Interval> ranges) {
  Point point;
  for (const JsonField& value : field.elements(ranges.size())) {
    point.push_back(value.integer(ranges[point.size()]));
  }
  return point;
}

void read_images(const JsonField& field, Query& query) {
  for (const JsonField& image : field["images"].elements()) {
    query.images.push_back(read_point(image, query.model->domain.ranges));
  }

  const Interval classes{0, query.model->class_count() - 1};
  for (const JsonField& label : field["labels"].elements()) {
    query.labels.push_back({static_cast<int>(label.integer(classes))});
  }
  if (const auto rivals = field.find("rival_labels")) {
    for (const JsonField& entry : rivals->elements()) {
      auto& all = query.rival_labels[entry["image"].integer({0, std::ssize(query.labels) - 1})];
      for (const std::int64_t rival : entry["classes"].integers(classes))
        all.push_back({static_cast<int>(rival)});
    }
  }
  if (const auto target = field.find("target"))
    query.target = {static_cast<int>(target->integer(classes))};
  query.images_to_fool = field["images_to_fool"].integer({0, std::ssize(query.images)});
}

void read_region(const JsonField& field, Query& query) {
  const int input_count = query.model->graph.input_count;
  query.norm = field["norm"].named<Norm>();
  if (const auto budget = field.find("budget")) query.budget = budget->integer(kCosts);
  if (const auto mask = field.find("mask")) {
    for (const JsonField& bit : mask->elements(input_count)) {
      query.mask.push_back(bit.integer({0, 1}) == 1);
    }
  }
  // Excluded perturbations and images alike are within one range's width of the range.
  std::vector<Interval> near;
  for (const Interval range : query.model->domain.ranges) {
    near.push_back({std::min(range.low, -range.size()), std::max(range.high, range.size())});
  }
  for (const JsonField& point : field["excluded"].elements()) {
    query.excluded.push_back(read_point(point, near));
  }
  query.exclusion_cost = field["exclusion_cost"].integer(kCosts);
}

Json limits_json(const Limits& limits) {
  const auto group_json = [](const OneHotGroup& group) {
    return Json{{"name", group.name}, {"inputs", group.inputs}};
  };
  return {{"radii", unless_empty(limits.radii)},
          {"orders",
           per_input_json(limits.orders,
                          [](InputOrder order) { return order.sign * (order.strict ? 2 : 1); })},
          {"groups", unless_empty(json_array(limits.groups, group_json))},
          {"patch", limits.patch ? Json{limits.patch->height, limits.patch->width} : Json()},
          {"weight_flips", limits.weight_flips > 0 ? Json(limits.weight_flips) : Json()}};
}

Limits read_limits(const JsonField& field, const Model& model) {
  const int input_count = model.graph.input_count;
  Limits limits;
  if (const auto radii = field.find("radii"))
    limits.radii = read_per_input(*radii, input_count, [](const JsonField& radius) {
      return radius.integer({0, Limits::kAnyChange});
    });
  if (const auto orders = field.find("orders")) {
    limits.orders = read_per_input(*orders, input_count, [](const JsonField& order) {
      const auto code = static_cast<int>(order.integer({-2, 2}));
      return InputOrder{std::clamp(code, -1, 1), std::abs(code) == 2};
    });
  }
  for (const JsonField& group : elements_of(field, "groups")) {
    const std::vector<std::int64_t> inputs = group["inputs"].integers({0, input_count - 1});
    limits.groups.push_back({group["name"].text(), {inputs.begin(), inputs.end()}});
  }
  if (const auto patch = field.find("patch")) {
    const std::vector<JsonField> sides = patch->elements(2);
    limits.patch = patch_in(model.graph, {sides[0].integer(kCosts), sides[1].integer(kCosts)},
                            "the map's patch");
  }
  if (const auto flips = field.find("weight_flips"))
    limits.weight_flips = static_cast<int>(flips->integer({1, 1000}));
  return limits;
}

}  // namespace

std::vector<std::string> read_names(const std::optional<JsonField>& field, int count) {
  std::vector<std::string> names;
  if (!field) return names;
  for (const JsonField& name : field->elements(count)) names.push_back(name.text());
  return names;
}

Interval read_interval(const JsonField& field, Interval allowed) {
  const std::vector<JsonField> ends = field.elements(2);
  const std::int64_t low = ends[0].integer(allowed);
  return {low, ends[1].integer({low, allowed.high})};
}

Json domain_json(const InputDomain& domain) {
  return {{"kind", name_of(domain.kind)},
          {"ranges", per_input_json(domain.ranges)},
          {"divide", per_input_json(domain.divide, number_json)},
          {"mean", per_input_json(domain.mean, number_json)},
          {"std", per_input_json(domain.deviation, number_json)},
          {"grid", per_input_json(domain.grid)},
          {"steps", unless_empty(json_array(domain.steps, [](const Progression& steps) {
             return Json{steps.start, steps.step};
           }))}};
}

InputDomain read_domain(const JsonField& field, int input_count) {
  InputDomain domain;
  domain.kind = field["kind"].named<InputDomain::Kind>();
  const InputValue largest = float_ordinal(std::numeric_limits<float>::max());
  domain.ranges = read_per_input(field["ranges"], input_count, [&](const JsonField& range) {
    return read_interval(range, {-largest, largest});
  });
  if (domain.kind == InputDomain::Kind::Integers) {
    domain.divide = read_per_input(field["divide"], input_count, read_divisor);
    domain.mean = read_per_input(field["mean"], input_count, read_float);
    domain.deviation = read_per_input(field["std"], input_count, read_divisor);
  } else if (domain.kind == InputDomain::Kind::Steps) {
    for (const JsonField& steps : field["steps"].elements(input_count)) {
      const std::vector<JsonField> numbers = steps.elements(2);
      const Interval range = domain.ranges[domain.steps.size()];
      if (read_float(numbers[1]) <= 0 || std::fabs(read_float(numbers[0])) > 1e16 || range.low != 0)
        steps.refuse("a start and a positive step");
      domain.steps.emplace_back(numbers[0].number(), numbers[1].number(), range.high);
    }
  } else if (domain.kind == InputDomain::Kind::Grid) {
    domain.grid = read_per_input(field["grid"], input_count, read_levels);
    for (int input = 0; input < input_count; ++input) {
      const Interval range = domain.ranges[input];
      if (range.low < 0 || range.high >= std::ssize(domain.grid[input])) {
        field["grid"].refuse("a level for each value in the ranges");
      }
    }
  }
  return domain;
}

Json query_json(const Query& query) {
  const auto rivals_json = [](const auto& entry) {
    return Json{{"image", entry.first}, {"classes", entry.second}};
  };
  Json json = {
      {"property", name_of(query.property)},
      {"labels", query.labels},
      {"rival_labels", unless_empty(json_array(query.rival_labels, rivals_json))},
      {"target", query.target},
      {"norm", name_of(query.norm)},
      {"budget", query.budget},
      {"ties", name_of(query.ties)},
      {"margin", number_json(query.margin)},
      {"images_to_fool", query.images_to_fool},
      {"minimize", query.minimize},
      {"count", name_of(query.count)},
      {"exclusion_cost", query.exclusion_cost},
      {"excluded", query.excluded},
      {"mask", unless_empty(Point(query.mask.begin(), query.mask.end()))},
      {"images", query.images},
      {"assertions", query.traits().asserted ? assertion_json(query.assertions.formula) : Json()},
      {"spread", per_input_json(query.assertions.spread, number_json)},
      {"tolerance", number_json(query.tolerance)},
      {"features", unless_empty(query.feature_names)}};
  json.update(limits_json(query.limits));
  return json;
}

void read_query(const JsonField& field, Query& query) {
  query.property = field["property"].named<Property>();
  read_images(field, query);
  read_region(field, query);
  query.ties = field["ties"].named<Ties>();
  query.margin = read_distance(field["margin"]);
  if (const auto tolerance = field.find("tolerance")) query.tolerance = read_distance(*tolerance);
  query.limits = read_limits(field, *query.model);
  if (query.model->domain.kind == InputDomain::Kind::Steps)
    query.feature_names = read_names(field["features"], query.model->graph.input_count);
  query.minimize = field["minimize"].boolean();
  query.count = field["count"].named<Count>();
  try {
    validate(query);
  } catch (const Error& error) {
    field.refuse(fmt::format("a valid query ({})", error.what()));
  }
  if (!query.traits().asserted) return;
  query.assertions.formula = read_assertion(field["assertions"], query);
  if (query.other) {
    query.assertions.spread =
        read_per_input(field["spread"], query.model->graph.input_count, read_distance);
  }
}

}  // namespace bnn
