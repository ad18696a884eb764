#include "tests/support/random_query.hpp"

#include <algorithm>
#include <random>
#include <set>

#include "formats/onnx/read_onnx.hpp"
#include "tests/support/brute_force.hpp"
#include "tests/support/random_network.hpp"

#include "lib/base/error.hpp"
#include "lib/graph/program.hpp"

namespace bnn::test {
namespace {

class QueryDice {
 public:
  explicit QueryDice(std::uint64_t seed) : random_(seed) {}

  int below(std::int64_t count) { return static_cast<int>(random_() % count); }
  bool one_in(int count) { return below(count) == 0; }
  std::uint64_t seed() { return random_(); }
  Point point(const InputDomain& domain) {
    Point drawn;
    for (const Interval range : domain.ranges) drawn.push_back(range.low + below(range.size()));
    return drawn;
  }

 private:
  std::mt19937_64 random_;
};

using Twist = Question::Twist;

// As features, the first two inputs are bits.
std::shared_ptr<const Model> draw_model(std::uint64_t seed, const NetworkRecipe& recipe,
                                        Twist twist) {
  InputDomain domain = integer_domain(recipe.height * recipe.width, recipe.range);
  if (twist == Twist::Features) {
    domain = {InputDomain::Kind::Steps};
    for (int input = 0; input < recipe.height * recipe.width; ++input) {
      domain.ranges.push_back({0, input < 2 ? 1 : recipe.range.size() - 1});
      domain.steps.emplace_back(input < 2 ? 0 : recipe.range.low, 1, domain.ranges.back().high);
    }
  }
  return std::make_shared<Model>(
      lower(parse_onnx(random_onnx(seed, recipe)), domain,
            recipe.inexact_sums ? KnifeEdges::All : KnifeEdges::Sums,
            twist == Twist::WeightFlips ? Signs::Flipping : Signs::Fixed));
}

void draw_twist(QueryDice& dice, Twist twist, const NetworkRecipe& recipe, Query& query) {
  const int inputs = query.model->graph.input_count;
  Limits& limits = query.limits;
  for (int input = 0; query.traits().ordered && input < inputs; ++input)
    limits.orders.push_back({dice.below(3) - 1});
  if (query.traits().ordered) query.mask.clear();
  if (twist == Twist::Features) {
    limits.groups = {{"bits", {0, 1}}};
    for (Point& image : query.images) image[1] = 1 - image[0];
    for (int input = 0; input < inputs && has_distance(query) && !query.traits().ordered; ++input)
      limits.radii.push_back(dice.one_in(3) ? Limits::kAnyChange : dice.below(3));
  } else if (twist == Twist::Patch) {
    limits.patch = {1 + dice.below(recipe.height), 1 + dice.below(recipe.width - 1)};
    for (int input = 0; input < inputs; ++input) {
      limits.patch->rows.push_back(input / recipe.width);
      limits.patch->columns.push_back(input % recipe.width);
    }
  } else if (twist == Twist::WeightFlips) {
    limits.weight_flips = flippable_weights(*query.model->graph.program).size() < 25 ? 2 : 1;
    query.budget = limits.weight_flips == 1 ? dice.below(2) : 0;
    query.mask.assign(inputs, false);
    query.mask[dice.below(inputs)] = true;
  } else if (twist == Twist::Tolerance) {
    query.tolerance = dice.one_in(4) ? 0 : 0.5 * dice.below(12);
  }
}

// Regions stay near a thousand points, so that brute force is quick.
NetworkRecipe draw_recipe(QueryDice& dice, Property property) {
  const bool is_wide = row_of(property).pairs || property == Property::Universal;
  const std::vector<NetworkRecipe> wide = {{1, 2, {0, 5}}, {1, 3, {0, 2}}, {2, 2, {0, 1}}};
  const std::vector<NetworkRecipe> plain = {
      {2, 2, {0, 4}}, {2, 3, {0, 2}}, {3, 3, {0, 1}}, {1, 3, {-2, 5}}, {1, 2, {0, 20}}};
  NetworkRecipe recipe = is_wide ? wide[dice.below(3)] : plain[dice.below(5)];
  recipe.logits = dice.one_in(8) ? 1 : 2 + dice.below(3);
  recipe.raw_inputs = dice.one_in(3);
  return recipe;
}

void draw_region(QueryDice& dice, Query& query) {
  const Model& model = *query.model;
  query.norm = static_cast<Norm>(dice.below(4));
  if (!dice.one_in(5)) query.budget = dice.below(query.norm == Norm::Two ? 10 : 4);
  if (!query.budget || dice.one_in(4)) {
    for (int input = 0; input < model.graph.input_count; ++input) {
      query.mask.push_back(!dice.one_in(3));
    }
  }
  if (query.traits().pairs && (!query.traits().ordered || dice.one_in(2))) return;
  const int images = query.property == Property::Universal ? 1 + dice.below(3) : 1;
  while (query.images.size() < images) query.images.push_back(dice.point(model.domain));
}

}  // namespace

std::vector<Question> further_questions() {
  return {Property::Monotonicity,
          {Property::Monotonicity, Twist::Tolerance},
          {Property::Monotonicity, Twist::Features},
          {Property::Robustness, Twist::Features},
          {Property::GlobalRobustness, Twist::Features},
          {Property::Robustness, Twist::Patch},
          {Property::Robustness, Twist::WeightFlips},
          {Property::Robustness, Twist::Tolerance},
          {Property::Equivalence, Twist::Tolerance}};
}

Query random_query(std::uint64_t seed, Question question, bool inexact_sums) {
  const Property property = question.property;
  const Twist twist = question.twist;
  QueryDice dice(seed * 8 + static_cast<int>(property));
  NetworkRecipe recipe = draw_recipe(dice, property);
  recipe.inexact_sums = inexact_sums;
  if (twist == Twist::ManyClasses) recipe.logits = 65;
  // Comparing outputs after a head is not exact, and not every network's weights can flip.
  const bool reads_outputs =
      twist == Twist::Tolerance || (property == Property::Monotonicity && recipe.logits == 1);
  const auto suitable_model = [&](std::uint64_t network_seed) {
    for (;; ++network_seed) {
      try {
        auto drawn = draw_model(network_seed, recipe, twist);
        if (!reads_outputs || drawn->graph.head == Head::Logits) return drawn;
      } catch (const Error&) {
        if (twist != Twist::WeightFlips) throw;
      }
    }
  };
  const std::uint64_t network_seed = dice.seed();
  Query query;
  query.property = property;
  query.model = suitable_model(network_seed);
  const Model& model = *query.model;
  if (property == Property::Equivalence) {
    if (dice.one_in(4)) recipe.raw_inputs = !recipe.raw_inputs;
    query.other = suitable_model(dice.one_in(4) ? network_seed : dice.seed());
  }
  const auto names_class = [](const std::shared_ptr<const Model>& some) {
    return some &&
           (some->graph.head == Head::FirstTopClass || some->graph.head == Head::LastTopClass);
  };
  if (dice.one_in(3) && !names_class(query.model) && !names_class(query.other)) {
    query.ties = Ties::Violate;
  }
  const bool needs_no_centre = property == Property::Equivalence || property == Property::Inversion;
  if (!needs_no_centre || !dice.one_in(3)) draw_region(dice, query);
  draw_twist(dice, twist, recipe, query);
  if (query.tolerance || query.traits().ordered) {
    query.ties = Ties::First;
    return query;
  }
  if (property == Property::Robustness || property == Property::Universal) {
    for (const Point& image : query.images) {
      query.labels.push_back(dice.one_in(10)
                                 ? ClassIndex{dice.below(model.class_count())}
                                 : top_class(logits_at(model, image), model.graph.head));
    }
  }
  if (property == Property::Inversion || dice.one_in(4)) {
    query.target = ClassIndex{dice.below(model.class_count())};
    if (property == Property::Robustness && query.target == query.labels[0]) query.target.reset();
  }
  if (property == Property::Universal) query.images_to_fool = 1 + dice.below(query.images.size());
  if (property == Property::GlobalRobustness && dice.one_in(3)) query.margin = 0.5 * dice.below(6);
  if (dice.one_in(property == Property::Inversion ? 3 : 6)) {
    query.excluded = {dice.point(model.domain), dice.point(model.domain)};
    query.exclusion_cost = dice.below(4);
  }
  return query;
}

}  // namespace bnn::test
