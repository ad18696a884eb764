// The plain translation of a network's hidden layers: a variable for each step of each neuron.
#pragma once

#include <vector>

#include "lib/proof/plain/inputs.hpp"

namespace bnn::pb {

// One evaluation of a network.
class Evaluation {
 public:
  struct Place {
    int copy = 0;                  // its number among the query's evaluations
    int side = 0;                  // of a pair
    const Point* image = nullptr;  // to which the inputs are added, as a universal perturbation
    const Point* fixed = nullptr;  // takes the place of the inputs
    Evaluation* twin = nullptr;    // an earlier one, whose equal parts round alike
  };

  Evaluation(Formula& formula, Inputs& inputs, const Model& model, Place place);

  const Model& model() const { return model_; }
  Sum sum_of(const Layer& layer, const Neuron& neuron) const;
  // One of these holds unless the twin gives the same logits; `kAlways` if that cannot be told.
  std::vector<Literal> logits_may_differ();

 private:
  struct Value {
    Sum sum;
    bool is_ordered = false;  // each term implies the one before it
  };

  Literal input_reaches(int input, InputValue value);
  Sum input_value(int input);
  Literal reaches(const Value& value, std::int64_t bound);
  Value activate(int layer_index, int neuron_index);
  Value pool(const Layer& layer, const Neuron& neuron);
  void round_like_twin(int layer_index, int neuron_index, int step, Literal reached);
  std::vector<Literal> differences(const Layer& layer, const Layer& twin_layer, int neuron);
  Literal differs(Unit unit, Unit twin_unit);

  Formula& formula_;
  Inputs& inputs_;
  const Model& model_;
  Place place_;
  std::vector<Value> units_;
  std::map<std::array<int, 3>, Literal> knife_edges_;  // by layer, neuron and step
  std::map<std::pair<Unit, Unit>, Literal> differs_;
};

}  // namespace bnn::pb
