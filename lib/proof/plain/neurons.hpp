// The plain translation of a network's hidden layers: a variable for each step of each neuron.
#pragma once

#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "lib/proof/plain/inputs.hpp"

namespace bnn::pb {

// One evaluation of a network.
class Evaluation {
 public:
  struct Place {
    int copy = 0;                      // its number among the query's evaluations
    int side = 0;                      // of a pair
    const Point* image = nullptr;      // to which the inputs are added, as a universal perturbation
    const Point* fixed = nullptr;      // takes the place of the inputs
    const Evaluation* twin = nullptr;  // an earlier one, whose equal parts round alike
  };

  Evaluation(Formula& formula, Inputs& inputs, const Model& model, Place place);

  const Model& model() const { return model_; }
  int copy() const { return place_.copy; }
  Sum sum_of(const Layer& layer, const Neuron& neuron) const;
  // One of these holds unless the twin gives the same logits; `kAlways` if that cannot be told.
  std::vector<Literal> logits_may_differ();

 private:
  struct Value {
    Sum sum;
    bool is_ordered = false;  // each term implies the one before it
  };
  // A neuron of this evaluation or of its twin.
  struct Site {
    const Evaluation* evaluation = nullptr;
    const Layer* layer = nullptr;
    int neuron = 0;

    const Activation& activation() const {
      return layer->activations[layer->neurons[neuron].activation];
    }
  };

  Literal input_reaches(int input, InputValue value);
  Sum input_value(int input);
  Literal reaches(const Value& value, std::int64_t bound);
  Value activate(int layer_index, int neuron_index);
  Value pool(const Layer& layer, const Neuron& neuron);
  void round_alike(const Site& own, int step, Literal reached);
  std::vector<Literal> differences(const Layer& layer, const Site& other);
  Literal differs(const Sum& own, const Sum& other);

  Formula& formula_;
  Inputs& inputs_;
  const Model& model_;
  Place place_;
  std::vector<Value> units_;
  // By spelling, neuron and step, with those of the twin.
  std::multimap<std::tuple<Fingerprint, int, int>, std::pair<Site, Literal>> knife_edges_;
  std::map<std::pair<const Sum*, const Sum*>, Literal> differs_;
};

}  // namespace bnn::pb
