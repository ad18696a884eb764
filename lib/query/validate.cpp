#include "lib/query/validate.hpp"

#include <cmath>
#include <set>

#include "lib/base/error.hpp"
#include "lib/query/output_comparison.hpp"

namespace bnn {
namespace {

bool reads_option(const PropertyTraits& traits, std::string_view option) {
  const std::string read =
      fmt::format(" knife-edge class-names {} {} {} ", traits.options,
                  traits.asserted ? ""
                                  : "property output epsilon norm mask range divide mean std ties "
                                    "minimize count count-over max-steps",
                  traits.images.high > 0 ? "image index salient" : "");
  return read.find(fmt::format(" {} ", option)) != std::string::npos;
}

void check_combinations(const Description& given, const PropertyTraits& traits) {
  const std::string name =
      given.vnnlib ? "a VNN-LIB query" : fmt::format("the property {}", traits.name);
  const auto require = [&](bool applies, std::string_view option, std::string_view meaning) {
    if (applies && !given.has(option)) fail("{} needs --{}, {}", name, option, meaning);
  };
  const auto needs = [&](const char* option, bool is_met, const char* partner) {
    if (given.has(option) && !is_met)
      fail("{}: it means nothing without --{}; add that, or drop it", given.place(option), partner);
  };
  const auto excludes = [&](const char* option, bool clashes, const char* other) {
    if (given.has(option) && clashes)
      fail("{}: it cannot go with --{}; keep one", given.place(option), other);
  };
  if (traits.asserted) require(true, traits.needs, traits.needs_meaning);
  for (const QueryOption& option : option_table()) {
    if (!given.has(option.name) || reads_option(traits, option.name)) continue;
    fail("{}: {} does not use it; drop it{}", given.place(option.name), name,
         given.vnnlib || option.name == "grid-levels" ? "" : ", or choose another --property");
  }
  require(traits.images.low > 0, "image", "the input to start from");
  require(!traits.needs.empty(), traits.needs, traits.needs_meaning);
  const bool has_centre = traits.pairs || given.image;
  const bool is_shaped = given.mask || given.salient || given.patch || given.features ||
                         given.weight_flips || traits.ordered;
  require(traits.ordered && !given.falling, "rising", "or --falling, to name the inputs");
  require(has_centre && !is_shaped && !given.minimize, "epsilon",
          "--mask or --minimize to say how far the input may change");
  for (const char* option : {"index", "epsilon", "mask", "salient", "patch", "minimize"})
    needs(option, has_centre, "image");
  needs("norm",
        given.epsilon || given.minimize || given.mask || given.exclude || given.max_steps ||
            given.caller_uses_norm,
        "epsilon");
  needs("max-steps", given.has("features"), "features");
  needs("count-over", given.count, "count");
  needs("exclude-distance", given.has("exclude"), "exclude");
  excludes("label", given.has("labels"), "labels");
  excludes("count", given.minimize, "minimize");
  for (const char* option :
       {"range", "divide", "mean", "std", "other-divide", "other-mean", "other-std", "patch"})
    excludes(option, given.has("features"), "features");
  for (const char* option : {"label", "labels", "target", "margin", "salient", "weight-flips"})
    excludes(option, given.has("tolerance"), "tolerance");
  excludes("ties", given.ties == Ties::Violate && given.tolerance, "tolerance");
  excludes("exclude", given.has("weight-flips"), "weight-flips");
  for (const char* option : {"mask", "salient"})
    excludes(option, traits.ordered, "property monotonicity");
  excludes("ties", given.ties == Ties::Violate && traits.ordered, "property monotonicity");
  if (given.exclude && given.count_over == Count::Patterns) {
    fail("{}: it excludes inputs, so it cannot go with --count-over patterns",
         given.place("exclude"));
  }
}

template <typename Number>
void check_within(std::optional<Number> number, double low, double high, const std::string& place) {
  if (!number || (*number >= low && *number <= high)) return;
  fail("{}: found '{}'; give a {}number from {:g} to {:g}", place, *number,
       std::is_integral_v<Number> ? "whole " : "", low, high);
}

double steps_of(const Radius& radius, const Description& given, const std::string& place) {
  const double above = radius.value, below = radius.denominator.value_or(1);
  const std::string found = fmt::format("{}: found '{}{}'", place, above,
                                        radius.denominator ? fmt::format("/{}", below) : "");
  const std::vector<double> divides = given.divide.value_or(std::vector{1.0});
  const double divide =
      radius.denominator && std::set(divides.begin(), divides.end()).size() == 1 ? divides[0] : 1;
  const double steps = above * divide / below;
  if (!(below > 0 && steps >= 0 && steps <= 1e9))
    fail("{}; give a number from 0 to 1e+09, or a fraction such as 8/255", found);
  if (!radius.denominator) return steps;
  if (given.norm == Norm::Zero)
    fail("{}, but under --norm 0 it counts the changed inputs; give a whole number", found);
  if (divide == 1) {
    fail(
        "{}, but a fraction needs one --divide above 1; give the steps of the input values, as "
        "{:g}",
        found, std::ceil(above));
  }
  if (steps != std::floor(steps) && (given.norm != Norm::Two || steps < 1)) {
    fail("{}, which is {:g} steps under --divide {:g}, but inputs are integers; give {:g} or {:g}",
         found, steps, divide, std::floor(steps), std::ceil(steps));
  }
  return steps;
}

bool has_plain_outputs(const Query& query, const Model& model) {
  const Graph& graph = model.graph;
  return (graph.head == Head::Logits || graph.head == Head::Sigmoid) &&
         graph.logit_count == query.model->graph.logit_count;
}

}  // namespace

Property validate(const Description& description) {
  const Property property = description.vnnlib
                                ? Property::Assertions
                                : description.property.value_or(Property::Robustness);
  check_combinations(description, row_of(property));
  if (description.count_over == Count::No)
    fail("{}: give inputs or patterns", description.place("count-over"));
  if (description.epsilon && description.epsilon->empty())
    fail("{}: the list is empty", description.place("epsilon"));
  check_within(description.margin, 0, 1e30, description.place("margin"));
  check_within(description.tolerance, 0, 1e30, description.place("tolerance"));
  check_within(description.max_steps, 0, 1e9, description.place("max-steps"));
  check_within(description.weight_flips, 1, 1000, description.place("weight-flips"));
  check_within(description.grid_levels, 2, 1 << 16, description.place("grid-levels"));
  check_fraction(description.salient, description.place("salient"));
  check_fraction(description.rho, description.place("rho"));
  return property;
}

void apply_settings(const Description& description, Query& query) {
  check_within(description.label, 0, query.model->class_count() - 1, description.place("label"));
  check_within(description.target, 0, query.model->class_count() - 1, description.place("target"));
  if (description.target) query.target = ClassIndex{static_cast<int>(*description.target)};
  query.norm = description.norm.value_or(Norm::Infinity);
  query.margin = description.margin.value_or(0);
  query.ties = description.ties.value_or(Ties::First);
  query.tolerance = description.tolerance;
  query.limits.weight_flips = static_cast<int>(description.weight_flips.value_or(0));
  query.minimize = description.minimize;
  if (description.count) query.count = description.count_over.value_or(Count::Inputs);
  const std::string place = description.place("exclude-distance");
  query.exclusion_cost = cost_within(
      steps_of(description.exclude_distance.value_or(Radius{}), description, place), query, place);
  for (const Model* model : {query.model.get(), query.other.get()}) {
    if (query.tolerance && model != nullptr && !has_plain_outputs(query, *model)) {
      fail("{}: {}", description.place("tolerance"),
           model->graph.logit_count != query.model->graph.logit_count
               ? "the two models have different numbers of outputs"
               : "the graph ends in Softmax, ArgMax or the like; export it without, and compare "
                 "its scores");
    }
    if (query.ties == Ties::Violate && model != nullptr && names_class(model->graph.head)) {
      fail("{}: the graph ends in its own ArgMax or TopK, which decides ties; drop the option",
           description.place("ties"));
    }
  }
}

void validate(const Query& query) {
  const PropertyTraits& traits = query.traits();
  const auto check = [&](bool holds, const char* fault) {
    if (!holds) fail("the property {} cannot have {}", traits.name, fault);
  };
  check(traits.models.contains(query.other ? 2 : 1), "this number of models");
  check(!query.other || query.other->domain.ranges == query.model->domain.ranges,
        "models with different ranges");
  check(traits.images.contains(std::ssize(query.images)), "this number of images");
  check(query.labels.size() == (query.keeps_labels() ? query.images.size() : 0),
        "this number of labels");
  check(query.target || traits.needs != "target", "an open target");
  const Limits& limits = query.limits;
  check(!query.tolerance ||
            (reads_option(traits, "tolerance") && has_plain_outputs(query, *query.model) &&
             has_plain_outputs(query, model_of(query, 1))),
        "this tolerance");
  check(!limits.patch || (reads_option(traits, "patch") && !query.images.empty()), "a patch");
  check(limits.weight_flips == 0 || (reads_option(traits, "weight-flips") && !query.tolerance),
        "weight flips");
  check(limits.orders.empty() ? !traits.ordered : has_pairs(query), "this order of inputs");
}

std::vector<double> radii_of(const Description& description) {
  std::set<double> radii;
  for (const Radius& radius : description.epsilon.value_or(std::vector<Radius>())) {
    radii.insert(steps_of(radius, description, description.place("epsilon")));
  }
  return {radii.begin(), radii.end()};
}

std::int64_t cost_within(double radius, const Query& query, const std::string& place) {
  if (query.norm == Norm::Two && radius >= 1) {
    // A radius that was computed as sqrt(3) admits the cost 3, although its square is a little
    // less.
    auto square = static_cast<std::int64_t>(radius * radius) + 1;
    while (std::sqrt(static_cast<double>(square)) > radius) --square;
    return square;
  }
  if (radius == std::floor(radius)) return static_cast<std::int64_t>(radius);
  if (query.norm == Norm::Zero) {
    fail("{}: found {}, but under --norm 0 it counts the changed inputs; give a whole number",
         place, radius);
  }
  const InputDomain& domain = query.model->domain;
  if (domain.kind == InputDomain::Kind::Steps) {
    fail(
        "{}: found {}, but it counts the features' steps; give a whole number, or each feature's "
        "own epsilon in the table",
        place, radius);
  }
  const auto width = static_cast<double>(domain.ranges.front().size() - 1);
  const double scale = domain.divide.front() > 1 ? domain.divide.front() : width;
  const std::string advice =
      radius < 1 ? fmt::format("if you mean {} of a scale of {:g}, give {:g}", radius, scale,
                               std::max(std::round(radius * scale), 1.0))
                 : fmt::format("give {:g} or {:g}", std::floor(radius), std::ceil(radius));
  fail("{}: found {}, but inputs are integers and it counts their steps; {}", place, radius,
       advice);
}

std::vector<std::int64_t> listed_indices(const IndexList& list, std::int64_t count,
                                         const std::string& things, const std::string& place) {
  std::vector<std::int64_t> indices;
  std::vector<bool> taken(count);
  for (const auto [first, last] : list) {
    if (first < 0 || last >= count)
      fail("{}: found {}, but {} are 0 to {}", place, first < 0 ? first : last, things, count - 1);
    for (std::int64_t index = first; index <= last; ++index) {
      if (!taken[index]) indices.push_back(index);
      taken[index] = true;
    }
  }
  if (indices.empty()) fail("{}: the list is empty", place);
  return indices;
}

void check_fraction(std::optional<double> fraction, const std::string& place) {
  check_within(fraction, 0, 1, place);
  if (fraction == 0) fail("{}: found 0; give a fraction above 0", place);
}

int share_of(double fraction, int count) {
  int share = std::max(static_cast<int>(fraction * count) - 1, 0);
  while (share < count && static_cast<double>(share) / count < fraction) ++share;
  return share;
}

}  // namespace bnn
