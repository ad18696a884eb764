#include "tests/support/random_query.hpp"

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "formats/onnx/read_onnx.hpp"
#include "tests/support/every_point.hpp"
#include "tests/support/random_network.hpp"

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

std::shared_ptr<const Model> draw_model(std::uint64_t seed, const NetworkRecipe& recipe) {
  return std::make_shared<Model>(lower(parse_onnx(random_onnx(seed, recipe)),
                                       integer_domain(recipe.height * recipe.width, recipe.range),
                                       recipe.inexact_sums ? KnifeEdges::All : KnifeEdges::Sums));
}

// Regions stay near a thousand points, so that brute force is quick.
NetworkRecipe draw_recipe(QueryDice& dice, Property property) {
  const bool is_wide = property == Property::GlobalRobustness || property == Property::Universal;
  const std::vector<NetworkRecipe> wide = {{1, 2, {0, 5}}, {1, 3, {0, 2}}, {2, 2, {0, 1}}};
  const std::vector<NetworkRecipe> plain = {
      {2, 2, {0, 4}}, {2, 3, {0, 2}}, {3, 3, {0, 1}}, {1, 3, {-2, 5}}, {1, 2, {0, 20}}};
  NetworkRecipe recipe = is_wide ? wide[dice.below(3)] : plain[dice.below(5)];
  recipe.logits = dice.one_in(8) ? 1 : 2 + dice.below(3);
  recipe.raw_inputs = dice.one_in(3);
  return recipe;
}

std::vector<float> logits_at(const Model& model, const Point& point) {
  return run(model.graph, model.domain.to_floats(point)).logits;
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
  if (query.property == Property::GlobalRobustness) return;
  const int images = query.property == Property::Universal ? 1 + dice.below(3) : 1;
  while (query.images.size() < images) query.images.push_back(dice.point(model.domain));
}

// Everything below is written from the properties' definitions, apart from the product's code.
std::set<int> classes_at(const Query& query, const Model& model, const Point& point,
                         double margin = 0) {
  std::vector<float> logits = logits_at(model, point);
  if (logits.size() == 1) logits.insert(logits.begin(), 0);
  std::vector<float> sorted = logits;
  std::sort(sorted.rbegin(), sorted.rend());
  std::set<int> top;
  if (double{sorted[0]} - sorted[1] < margin) return top;
  for (int index = 0; index < logits.size(); ++index) {
    if (logits[index] == sorted[0]) top.insert(index);
  }
  if (query.ties == Ties::Violate) return top;
  return {model.graph.head == Head::LastTopClass ? *top.rbegin() : *top.begin()};
}

bool leaves(const Query& query, const std::set<int>& classes, int from) {
  return std::any_of(classes.begin(), classes.end(), [&](int reached) {
    return reached != from && (!query.target || reached == query.target->value);
  });
}

class Oracle {
 public:
  explicit Oracle(const Query& query) : query_(query), range_(query.model->domain.ranges[0]) {}

  Truth answer() {
    const int inputs = query_.model->graph.input_count;
    const std::int64_t width = range_.high - range_.low;
    if (query_.property == Property::Universal) {
      for (const Point& move : every_point(integer_domain(inputs, {-width, width})))
        visit(Point(inputs), move);
      return truth_;
    }
    const std::vector<Point> points = every_point(query_.model->domain);
    for (const Point& point : points) {
      if (query_.property == Property::GlobalRobustness) {
        for (const Point& second : points) visit(point, second);
      } else {
        visit(query_.images.empty() ? point : query_.images[0], point);
      }
    }
    return truth_;
  }

 private:
  const std::set<int>& classes(const Point& point) {
    const auto [entry, is_new] = classes_.try_emplace(point);
    if (is_new) entry->second = classes_at(query_, *query_.model, point);
    return entry->second;
  }

  std::vector<Point> seen_points(const Point& from, const Point& to) const {
    if (query_.property == Property::GlobalRobustness) return {from, to};
    if (query_.property != Property::Universal) return {to};
    std::vector<Point> moved = query_.images;
    for (Point& image : moved) {
      for (int i = 0; i < to.size(); ++i) image[i] = range_.nearest(image[i] + to[i]);
    }
    return moved;
  }

  bool is_witness(const std::vector<Point>& seen) {
    if (query_.property == Property::Inversion) return leaves(query_, classes(seen[0]), -1);
    if (!query_.labels.empty()) {
      int fooled = 0;
      for (int i = 0; i < seen.size(); ++i) {
        fooled += leaves(query_, classes(seen[i]), query_.labels[i].value) ? 1 : 0;
      }
      return fooled >= std::max(query_.images_to_fool, 1);
    }
    const auto first = classes_at(query_, *query_.model, seen[0], query_.margin);
    const auto second =
        query_.other ? classes_at(query_, *query_.other, seen[0]) : classes(seen[1]);
    return std::any_of(first.begin(), first.end(),
                       [&](int top) { return leaves(query_, second, top); });
  }

  // Which thresholds each input has reached, or its value where a sum reads it.
  void add_pattern(const Network& network, const Point& point, Point& pattern) const {
    std::vector<const Layer*> layers{&network.head};
    for (const Layer& layer : network.layers) layers.push_back(&layer);
    for (const Layer* layer : layers) {
      for (const Neuron& neuron : layer->neurons) {
        for (const Unit unit : layer->patch(neuron.patch)) {
          if (unit == kPadding || unit >= point.size()) continue;
          if (layer->kind != Layer::Kind::Threshold) {
            pattern.push_back(raw_reading_[unit]);
            pattern.push_back(point[unit]);
            continue;
          }
          for (const Step& step : layer->activations[neuron.activation].steps) {
            pattern.push_back(point[unit] >= step.from ? 1 : 0);
          }
        }
      }
    }
  }

  void visit(const Point& from, const Point& to) {
    const std::int64_t cost = cost_between(query_.norm, from, to);
    if (query_.budget && cost > *query_.budget) return;
    for (int i = 0; i < query_.mask.size(); ++i) {
      if (!query_.mask[i] && from[i] != to[i]) return;
    }
    ++truth_.region;
    for (const Point& point : query_.excluded) {
      if (cost_between(query_.norm, point, to) <= query_.exclusion_cost) return;
    }
    const std::vector<Point> seen = seen_points(from, to);
    if (!is_witness(seen)) return;
    ++truth_.witnesses;
    if (has_distance(query_)) truth_.optimum = std::min(truth_.optimum.value_or(cost), cost);
    // A perturbation that a sum reads counts as it is, before any clipping.
    raw_reading_ = to;
    Point pattern;
    for (const Point& point : seen) add_pattern(query_.model->network, point, pattern);
    if (query_.other) add_pattern(query_.other->network, to, pattern);
    if (patterns_.insert(std::move(pattern)).second) ++truth_.patterns;
  }

  const Query& query_;
  Interval range_;
  Truth truth_;
  std::map<Point, std::set<int>> classes_;
  std::set<Point> patterns_;
  Point raw_reading_;
};

}  // namespace

Query random_query(std::uint64_t seed, Property property, bool inexact_sums) {
  QueryDice dice(seed * 8 + static_cast<int>(property));
  NetworkRecipe recipe = draw_recipe(dice, property);
  recipe.inexact_sums = inexact_sums;
  recipe.float_parts = inexact_sums && seed % 2 == 1;
  const std::uint64_t network_seed = dice.seed();
  Query query;
  query.property = property;
  query.model = draw_model(network_seed, recipe);
  const Model& model = *query.model;
  if (property == Property::Equivalence) {
    if (dice.one_in(4)) recipe.raw_inputs = !recipe.raw_inputs;
    query.other = draw_model(dice.one_in(4) ? network_seed : dice.seed(), recipe);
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

Truth brute_force(const Query& query) { return Oracle(query).answer(); }

}  // namespace bnn::test
