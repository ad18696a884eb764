#include "lib/proof/sample_test.hpp"

#include <algorithm>
#include <random>
#include <set>

namespace bnn::proof {
namespace {

// Replay names classes only for a point of the region.
bool is_in_region(const Replay& replay) { return !replay.classes.empty(); }

// Whether a neuron with this value has reached the step; nothing if the value does not tell.
std::optional<bool> reached_step(const Activation& activation, int step, std::int64_t value) {
  bool before = false, after = false;
  std::int64_t level = activation.base;
  for (int passed = 0; passed <= std::ssize(activation.steps); ++passed) {
    if (level == value) (passed > step ? after : before) = true;
    if (passed < std::ssize(activation.steps)) level += activation.steps[passed].rise;
  }
  return before == after ? std::nullopt : std::optional(after);
}

std::optional<bool> expected_value(const Network& network, const NeuronLabel& label,
                                   const std::vector<std::int64_t>& units) {
  const Layer* layer =
      label.layer < std::ssize(network.layers) ? &network.layers[label.layer] : nullptr;
  if (layer == nullptr || label.neuron >= std::ssize(layer->neurons) ||
      layer->activations.empty()) {
    fail("the map names neuron {} of layer {}, which the model lacks", label.neuron, label.layer);
  }
  return reached_step(layer->activations[layer->neurons[label.neuron].activation], label.step,
                      units[layer->first_unit + label.neuron]);
}

}  // namespace

SampleTest::SampleTest(const Query& query, const Legend& legend, std::int64_t variables)
    : query_(query), legend_(legend), holds_(2 * (variables + 1)) {
  holds_[kTrue.code()].set();
  for (const Edge& edge : legend.edges) holds_[(~Lit(edge.variable)).code()].set();
  for (int index = 0; index < kSamples; ++index) draw(index);
}

// Changes ever fewer inputs, until the point is within the budget.
void SampleTest::draw(int index) {
  std::mt19937_64 random(index);
  Assignment assignment;
  Sample sample;
  for (std::size_t rarity = 1; !is_in_region(sample.replay); rarity *= 2) {
    for (const Choice& choice : legend_.choices) {
      const std::int64_t state = random() % rarity == 0
                                     ? static_cast<std::int64_t>(random() % choice.state_count())
                                     : choice.state_of(choice.range.nearest(choice.origin));
      for (int bit = 0; bit < std::ssize(choice.variables); ++bit) {
        assignment.set(Lit(choice.variables[bit]) ^ !choice.holds(state, bit));
      }
    }
    sample.witness = decode(query_, legend_, assignment);
    sample.replay = replay(query_, sample.witness);
    if (rarity > 8 * legend_.choices.size()) break;
  }
  samples_.push_back(std::move(sample));
  for (const Choice& choice : legend_.choices) {
    for (const Var var : choice.variables) {
      holds_[(Lit(var) ^ !assignment.holds(Lit(var))).code()].set(index);
    }
  }
}

void SampleTest::add(Literals clause) {
  Samples rest_false;
  rest_false.set();
  if (clause.empty()) {
    falsified_ = rest_false;
    return;
  }
  for (const std::int32_t literal : clause.subspan(1)) {
    rest_false &= holds_[Lit::from_dimacs(-literal).code()];
  }
  const Lit head = Lit::from_dimacs(clause.front());
  falsified_ |= rest_false & holds_[(~head).code()];
  holds_[head.code()] |= rest_false & ~holds_[(~head).code()];
}

Assignment SampleTest::assignment_in(int index) const {
  Assignment assignment;
  for (Var var{1}; var.number < std::ssize(holds_) / 2; ++var.number) {
    if (holds_[Lit(var).code()][index]) assignment.set(Lit(var));
    if (holds_[(~Lit(var)).code()][index]) assignment.set(~Lit(var));
  }
  return assignment;
}

void SampleTest::compare_copy(int copy, const Witness& witness,
                              const Assignment& assignment) const {
  const bool universal = query_.property == Property::Universal;
  if (copy >= (universal ? std::ssize(query_.images) : 2)) fail("the map names a copy too many");
  const Model& model = copy > 0 && query_.other ? *query_.other : *query_.model;
  Point point = copy == 0 ? witness.points.front() : witness.points.back();
  if (universal) point = perturbed(model.domain, query_.images[copy], point);

  const std::vector<std::int64_t> units = evaluate_units(model.network, point);
  for (const NeuronLabel& label : legend_.neurons) {
    if (label.copy != copy) continue;
    const std::optional<bool> expected = expected_value(model.network, label, units);
    if (expected && assignment.value(label.lit) != expected) {
      fail("on a sampled input, the formula and the network differ at neuron {} of layer {}",
           label.neuron, label.layer);
    }
  }
  std::vector<float> logits = run(model.graph, model.domain.to_floats(point)).logits;
  if (logits.size() == 1) logits.insert(logits.begin(), 0);
  for (const OutputLabel& label : legend_.outputs) {
    if (label.copy != copy) continue;
    const float winner = logits.at(label.winner.value), loser = logits.at(label.loser.value);
    if (assignment.value(label.lit) != (label.strict ? winner > loser : winner >= loser)) {
      fail("on a sampled input, the formula and the network order classes {} and {} differently",
           label.winner.value, label.loser.value);
    }
  }
}

int SampleTest::compare() const {
  std::set<int> copies;
  for (const NeuronLabel& label : legend_.neurons) copies.insert(label.copy);
  for (const OutputLabel& label : legend_.outputs) copies.insert(label.copy);
  int compared = 0;
  for (int index = 0; index < kSamples; ++index) {
    const Sample& sample = samples_[index];
    const Assignment assignment = assignment_in(index);
    // On a knife edge, or where Softmax ties, the two may differ by right.
    const bool is_on_edge = std::any_of(
        legend_.edges.begin(), legend_.edges.end(),
        [&](auto& edge) { return assignment.holds(edge.may) && !assignment.holds(edge.must); });
    if (!is_in_region(sample.replay) || is_on_edge) continue;
    for (const int copy : copies) compare_copy(copy, sample.witness, assignment);
    if (falsified_[index] == sample.replay.holds() && legend_.incomplete_because.empty() &&
        (sample.replay.holds() || !excuse(query_, legend_, assignment))) {
      fail("a sampled input is {} witness, but the formula says otherwise",
           sample.replay.holds() ? "a" : "no");
    }
    ++compared;
  }
  return compared;
}

}  // namespace bnn::proof
