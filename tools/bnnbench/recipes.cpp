#include "tools/bnnbench/recipes.hpp"

#include <boost/multiprecision/cpp_int.hpp>

#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"
#include "lib/synthetic/plant.hpp"
#include "lib/synthetic/random_network.hpp"
#include "lib/synthetic/sensitivity.hpp"
#include "lib/synthetic/twin.hpp"

namespace bnn {

namespace {

using synthetic::Blueprint;

// As many inputs as each hidden layer has neurons. By default one output reads the whole last one.
Blueprint square_network(const Dials& dials, Random& random, synthetic::LayerPlan head = {1}) {
  std::vector<synthetic::LayerPlan> plans(dials.depth, {dials.width, dials.fan_in});
  plans.push_back(head);
  return synthetic::random_network({dials.width}, plans, random);
}

Description hamming_ball(Property property, std::int64_t flips) {
  return {.property = property,
          .epsilon = std::vector<Radius>{{static_cast<double>(flips)}},
          .norm = Norm::Zero};
}

Construction sparse_robustness(const Dials& dials, Random& random) {
  Construction made{square_network(dials, random),
                    hamming_ball(Property::Robustness, dials.epsilon)};
  const Point& image = made.image.emplace(synthetic::random_bits(dials.width, random));
  synthetic::Layer& head = made.network.layers.back();
  const std::int64_t sum =
      sums_of(head, head.neurons.front(), units_at(made.network, image).back()).front();
  // The sum moves in steps of two, and the output stays odd.
  const std::int64_t steps = most_gain(made.network, image, dials.epsilon) / 2 + dials.margin;
  head.neurons.front().bias = static_cast<float>(-sum - 2 * steps - 1);
  return made;
}

Construction global_robustness(const Dials& dials, Random& random) {
  Construction made{square_network(dials, random),
                    hamming_ball(Property::GlobalRobustness, dials.epsilon)};
  const std::int64_t gain = most_gain(made.network, std::nullopt, dials.epsilon);
  made.question.margin = static_cast<double>(gain + 2 * dials.margin + 1);
  return made;
}

Construction equivalence(const Dials& dials, Random& random) {
  const synthetic::LayerPlan head{std::max<std::int64_t>(dials.width / dials.fan_in, 2),
                                  dials.fan_in};
  Construction made{square_network(dials, random, head), {.property = Property::Equivalence}};
  made.other = disguised_twin(made.network, random);
  return made;
}

Construction preimage(const Dials& dials, Random& random) {
  Construction made{square_network(dials, random), {.property = Property::Inversion, .target = 1}};
  made.witness = plant_witness(made.network, dials.margin, random);
  return made;
}

Construction rare_witness(const Dials& dials, Random& random) {
  constexpr int kMostDraws = 100;
  Construction made{square_network(dials, random),
                    hamming_ball(Property::Robustness, dials.epsilon)};
  const Point& witness = made.witness.emplace(plant_witness(made.network, dials.margin, random));
  for (int draw = 0; draw < kMostDraws; ++draw) {
    const Point& image = made.image.emplace(
        synthetic::flipped_at_random(witness, std::min(dials.epsilon, dials.width), random));
    if (!has_planted_class(made.network, image)) return made;
  }
  fail(
      "the inputs at distance {} from the planted one have its class too; raise --epsilon or "
      "lower --margin",
      dials.epsilon);
}

Construction nearest_witness(const Dials& dials, Random& random) {
  if (dials.fan_in % 2 != 0 || dials.width % dials.fan_in != 0)
    fail("the fan-in must be even and divide the width");
  synthetic::PlantedOptimum planted = synthetic::plant_optimum(dials.width, dials.fan_in, random);
  return {.network = std::move(planted.network),
          .question = {.norm = Norm::Zero, .minimize = true},
          .image = std::move(planted.image),
          .witness = std::move(planted.nearest)};
}

Construction preimage_count(const Dials& dials, Random& random) {
  if (dials.fan_in % 2 == 0 || dials.fan_in > dials.width)
    fail("the fan-in must be odd and at most the width");
  Construction made{square_network(dials, random, {1, dials.width - 1 + dials.width % 2}),
                    {.property = Property::Inversion, .target = 1, .count = true}};
  for (synthetic::Layer& layer : made.network.layers) {
    for (synthetic::Neuron& neuron : layer.neurons) neuron.bias = 0;
  }
  boost::multiprecision::cpp_int half;
  made.count = bit_set(half, static_cast<unsigned>(dials.width - 1)).str();
  return made;
}

}  // namespace

std::span<const Recipe> recipes() {
  static const std::vector<Recipe> all = {
      {"sparse-robustness",
       Verdict::Unsat,
       {{"width", "100"}, {"depth", "1"}, {"fan-in", "5"}, {"epsilon", "3"}, {"margin", "0"}},
       sparse_robustness,
       "Can epsilon flipped bits change the class of a random input? A neuron that needs n of its "
       "inputs to flip passes 1/n of its weight on to each that can help. The output's threshold "
       "lies past the total of the epsilon heaviest inputs, by `margin` more neurons.",
       "That bound is one linear combination of the neurons' inequalities. With it, or by trying "
       "every set of epsilon inputs where those are few, no search is needed."},
      {"global-robustness",
       Verdict::Unsat,
       {{"width", "24"}, {"depth", "1"}, {"fan-in", "3"}, {"epsilon", "1"}, {"margin", "0"}},
       global_robustness,
       "Can epsilon flipped bits change the class of any input that has its class by a wide lead? "
       "The lead is larger than the number of paths from epsilon inputs to the output, by "
       "`margin` more neurons. The formula holds the network twice.",
       "Counting those paths decides it at once. A SAT solver has to compare two sums instead."},
      {"equivalence",
       Verdict::Unsat,
       {{"width", "50"}, {"depth", "4"}, {"fan-in", "5"}},
       equivalence,
       "Do a network and its twin give any input different classes? In the twin, each threshold is "
       "split into several on a part of the inputs and a vote among them. Its neurons are then "
       "permuted, and half of them negated. There are width / fan-in classes.",
       "Each neuron equals one of the twin's, up to its sign. Matching them by simulation and "
       "proving them equal layer by layer takes time linear in the width and depth."},
      {"preimage",
       Verdict::Sat,
       {{"width", "70"}, {"depth", "5"}, {"fan-in", "5"}, {"margin", "0"}},
       preimage,
       "Has any input the planted class? That class needs the last hidden layer to be within "
       "`margin` neurons of its pattern on a uniform random input. No hidden weight or threshold "
       "depends on that input.",
       "A neuron's sign is correlated with its inputs, so local search on the neurons' sums does "
       "far "
       "better than clause learning while the network is shallow."},
      {"rare-witness",
       Verdict::Sat,
       {{"width", "70"}, {"depth", "5"}, {"fan-in", "5"}, {"epsilon", "16"}, {"margin", "0"}},
       rare_witness,
       "Can epsilon flipped bits change the class of an input? The other class is planted as for a "
       "preimage, on an input at just that distance.",
       "Local search from the given input can end in seconds where clause learning takes "
       "minutes."},
      {"nearest-witness",
       Verdict::Optimum,
       {{"width", "48"}, {"fan-in", "4"}},
       nearest_witness,
       "How few flipped bits change the class of an input? Every neuron of one hidden layer must "
       "change, which takes flips of half of its inputs. All inputs are read equally often, so the "
       "optimum is at least half of the width. The wiring hides a half that does it.",
       "The linear relaxation has the optimum's value. An optimal input makes every neuron's "
       "inequality tight, so linear algebra narrows the search to a few free variables."},
      {"preimage-count",
       Verdict::Sat,
       {{"width", "20"}, {"depth", "2"}, {"fan-in", "3"}},
       preimage_count,
       "How many inputs have class 1? Every neuron is a majority of an odd number of literals, so "
       "negating the input negates the output, and exactly half of all inputs have that class.",
       "That symmetry gives the count at once, and sampling estimates it. Only exact counters "
       "find these instances hard."},
  };
  return all;
}

const Recipe& recipe_named(std::string_view name) {
  std::vector<std::string> names;
  for (const Recipe& recipe : recipes()) {
    if (recipe.name == lower_case(trim(name))) return recipe;
    names.emplace_back(recipe.name);
  }
  fail("--recipe: found '{}'; give one of {}", excerpt(name), join(names, ", "));
}

}  // namespace bnn
