#include "lib/proof/derive/link_circuit.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "lib/base/fingerprint.hpp"
#include "lib/compile/logit_circuit.hpp"
#include "lib/proof/derive/budget_bounds.hpp"
#include "lib/proof/derive/flip_bounds.hpp"
#include "lib/proof/derive/link_goal.hpp"
#include "lib/query/region.hpp"

namespace bnn::proof {
namespace {

using StepName = std::array<int, 4>;

// Equal for two gates that say the same in the same way, or the opposite.
struct Shape {
  std::uint64_t key = 0;
  bool negated = false;
  std::optional<Lit> folded;

  bool operator==(const Shape&) const = default;
};

Shape shape_of(LinearSum sum, std::int64_t reduced_bound) {
  std::int64_t bound = sum.saturate(reduced_bound);
  if (bound <= 0 || bound > sum.total) return {.folded = Lit::constant(bound <= 0)};
  const bool negated = sum.terms.front().lit.negated();
  Fingerprint print;
  for (const Term& term : sum.terms) {
    if (term.weight >= bound && sum.total - term.weight < bound) return {.folded = term.lit};
    print.add((term.lit ^ negated).code()).add(term.weight);
  }
  return {print.add(negated ? sum.total - bound + 1 : bound).bits, negated};
}

class Linker {
 public:
  Linker(Prover& prover, const Query& query, DefinedCircuit& circuit, int most_blind_cases)
      : prover_(prover),
        query_(query),
        plain_(prover.plain()),
        circuit_(circuit),
        legend_(circuit.circuit.legend),
        images_(prover, circuit),
        most_blind_cases_(most_blind_cases) {}

  void link() {
    const Id mark = prover_.last_id();
    read_labels();
    for (const Choice& choice : legend_.choices) define_choice(choice);
    define_edges();
    circuit_.define_gates(prover_);
    facts_ = circuit_.order_rows(prover_);
    for (const search::GateRow& row : circuit_.rows) {
      // Once the circuit has been renumbered, a row's terms can be in any order.
      LinearSum sum = row.sum;
      std::ranges::sort(sum.terms, {}, [](const Term& term) { return term.lit.var().number; });
      for (const Gate& gate : row.gates) {
        const Shape shape = shape_of(sum, gate.bound);
        if (!shape.folded) gates_[shape.key] = Lit(gate.out) ^ shape.negated;
      }
    }
    if (!plain_.flips.empty()) flips_.emplace(prover_, images_, query_);
    for (const pb::Outline::Gate& gate : plain_.gates) link(gate);
    link_goal(prover_, circuit_, images_);
    state_facts();
    const std::vector<Id> definitions = circuit_.definitions();
    facts_.insert(facts_.end(), definitions.begin(), definitions.end());
    prover_.erase_after(mark, facts_);
  }

 private:
  struct LinkedEdge {
    Lit value, may, must;
  };

  void read_labels() {
    for (const NeuronLabel& label : legend_.neurons)
      labels_.emplace(StepName{label.copy, label.layer, label.neuron, label.step},
                      circuit_.in_proof(label.lit));
    for (const pb::Outline::Gate& gate : plain_.gates) {
      if (const std::optional<Lit> label = label_of(gate))
        first_labelled_.try_emplace(label->var(), &gate);
    }
  }

  std::optional<Lit> label_of(const pb::Outline::Gate& gate) const {
    const auto found = gate.step ? labels_.find(*gate.step) : labels_.end();
    return found == labels_.end() ? std::nullopt : std::optional(found->second);
  }

  void define_choice(const Choice& choice) {
    if (choice.is_flip()) {
      const auto flip = plain_.flips.find(~choice.input);
      const Lit free = circuit_.in_proof(Lit(choice.variables.front()));
      const Lit plain = flip == plain_.flips.end() ? kFalse : lit_of(flip->second);
      const Id id = prover_.define(free, {{Term{plain}}}, 1);
      if (plain != kFalse) images_.set(plain, free, id + 1, id);
      return;
    }
    const pb::Outline::Input& input = plain_.inputs.at(choice.input).at(choice.side);
    const bool is_real = query_.model->domain.kind == InputDomain::Kind::Floats;
    for (std::size_t i = 0; i < choice.variables.size(); ++i) {
      const Lit free = circuit_.in_proof(Lit(choice.variables[i]));
      Lit plain = kFalse;
      bool is_same = input.bits.size() == choice.variables.size();
      if (is_same) {
        plain = lit_of(input.bits[i]);
      } else if (!choice.is_binary()) {
        const auto next = input.reaches.lower_bound(choice.thresholds()[i]);
        if (next != input.reaches.end()) plain = lit_of(next->second);
        is_same = plain != kFalse && next->first == choice.thresholds()[i];
        // The compiler lets a real input's threshold stand for the step, wherever that is taken.
        const auto gate = first_labelled_.find(free.var());
        if (is_real && gate != first_labelled_.end() && is_input_edge(*gate->second)) {
          plain = lit_of(gate->second->out);
          is_same = false;
          state_ends(*gate->second);
        }
      }
      const Id id = prover_.define(free, {{Term{plain}}}, 1);
      if (is_same) images_.set(plain, free, id + 1, id);
    }
  }

  // That the step lies between the two ends of its knife edge, as clauses that propagate.
  void state_ends(const pb::Outline::Gate& gate) {
    for (const bool negated : {false, true}) {
      for (const Lit end : literals_of(prover_, {gate.id + (negated ? 1 : 0)}))
        prover_.prove({~lit_of(gate.out) ^ negated, end}, {}, 0);
    }
  }

  bool is_input_edge(const pb::Outline::Gate& gate) const {
    const auto [copy, layer_index, neuron, step] = gate.step.value();
    if (copy != 0) return false;
    const Layer& layer = query_.model->network.layers[layer_index];
    return layer.kind == Layer::Kind::Threshold &&
           layer.activations[layer.neurons[neuron].activation].steps[step].is_knife_edge();
  }

  // An edge's variable does what the plain neuron does, or any plain comparison of those logits.
  void define_edges() {
    std::map<Var, Var> readers;
    for (const search::GateRow& row :
         legend_.edges.empty() ? std::span<search::GateRow>() : std::span(circuit_.rows)) {
      for (const Term& term : row.sum.terms) readers.try_emplace(term.lit.var(), row.gates[0].out);
    }
    std::map<Fingerprint, std::vector<Term>> orders;
    for (const auto& [out, left, right, order] : plain_.orders)
      orders[order_identity(left, right, order)].push_back({lit_of(out)});
    for (const Edge& edge : legend_.edges) {
      const Lit free = circuit_.in_proof(Lit(edge.variable));
      const bool is_bare = edge.may.is_constant() && edge.must.is_constant();
      const Var value = is_bare ? free.var() : readers[free.var()];
      const auto gate = first_labelled_.find(value);
      const bool is_neuron = gate != first_labelled_.end();
      edges_[value] = {is_neuron ? label_of(*gate->second).value() : Lit(value),
                       circuit_.in_proof(edge.may), circuit_.in_proof(edge.must)};
      prover_.define(
          free, is_neuron ? std::vector{Term{lit_of(gate->second->out)}} : orders[edge.identity],
          1);
    }
  }

  std::optional<Lit> find_gate(const Shape& shape) const {
    if (shape.folded) return shape.folded;
    const auto found = gates_.find(shape.key);
    return found == gates_.end() ? std::nullopt : std::optional(found->second ^ shape.negated);
  }

  void link(const pb::Outline::Gate& gate) {
    const Lit out = lit_of(gate.out);
    if (const std::optional<Lit> label = label_of(gate)) {
      equate(gate, *label);
      return;
    }
    if (flips_ && flips_->link_product(gate)) return;
    std::vector<Term> terms = images_.terms_of(gate.id, out);
    std::int64_t total = 0;
    Interval reach;
    for (const auto& [lit, weight] : terms) {
      total += weight;
      reach = {reach.low + (lit == kTrue ? weight : 0), reach.high + (lit == kFalse ? 0 : weight)};
    }
    const std::int64_t may_from = prover_.at(gate.id).degree;
    const std::int64_t must_from = total - prover_.at(gate.id + 1).degree + 1;
    // Propagation has found these already.
    if (may_from > reach.high) return images_.set(out, kFalse);
    if (must_from <= reach.low) return images_.set(out, kTrue);

    LinearSum sum;
    sum.assign_terms(std::move(terms));
    const Shape may = shape_of(sum, sum.reduced(may_from));
    const Shape must = may_from == must_from ? may : shape_of(sum, sum.reduced(must_from));
    // Only its twin can equal a step on a knife edge.
    Shape shape = may;
    if (may != must && (!find_gate(may) || find_gate(may) != find_gate(must))) {
      const auto [copy, layer, neuron, step] = gate.step.value();
      shape = {Fingerprint().add(may.key).add(must.key).add(layer).add(neuron).add(step).bits};
    }
    if (const std::optional<Lit> found = find_gate(shape); found && equate(gate, *found)) return;
    if (gate.is_level && equals_operand(gate, sum.terms)) return;
    if (budget_refutes(gate.id, out)) return images_.set(out, kFalse);
    if (budget_refutes(gate.id + 1, ~out)) return images_.set(out, kTrue);
    gates_.try_emplace(shape.key, out ^ shape.negated);
    images_.adopt(gate);
  }

  // The compiler may know that a neuron's steps come in order. A pool then reads them as they are.
  bool equals_operand(const pb::Outline::Gate& gate, std::span<const Term> operands) {
    const Lit out = lit_of(gate.out);
    const auto operand = std::ranges::find_if(operands, [&](const Term& term) {
      return prover_.follows({~out, term.lit}) && prover_.follows({out, ~term.lit});
    });
    return operand != operands.end() && equate(gate, operand->lit);
  }

  bool budget_refutes(Id id, Lit condition) {
    if (flips_ && flips_->refute(id, condition)) return true;
    if (!plain_.budget || has_pairs(query_)) return false;
    if (!budget_) budget_.emplace(prover_, images_, query_);
    return budget_->refute(id, condition);
  }

  std::optional<Id> imply(Id id, Lit from, Lit to) {
    if (to == kTrue) return kTrivial;
    if (to == kFalse && budget_refutes(id, from)) return kTrivial;
    return images_.imply(id, from, to);
  }

  bool equate(const pb::Outline::Gate& gate, Lit image) {
    const Lit out = lit_of(gate.out);
    if (const auto edge = edges_.find(image.var()); edge != edges_.end() &&
                                                    edge->second.value == image &&
                                                    first_labelled_.at(image.var()) == &gate) {
      imply(gate.id, out, edge->second.may);
      imply(gate.id + 1, ~out, ~edge->second.must);
    }
    const std::optional<Id> if_true = imply(gate.id, out, image);
    const std::optional<Id> if_false = imply(gate.id + 1, ~out, ~image);
    if (if_true && if_false) images_.set(out, image, *if_true, *if_false);
    return if_true && if_false;
  }

  void state(const Clause& clause, std::string_view what) {
    if (blind_splits_.empty() && !prover_.follows(clause)) {
      for (Var var{1}; var.number <= plain_.variables; ++var.number)
        blind_splits_.emplace_back(var);
      for (Var var{1}; var.number <= circuit_.circuit.variable_count; ++var.number)
        blind_splits_.push_back(circuit_.in_proof(Lit(var)));
    }
    const std::optional<Id> id = prover_.prove(clause, blind_splits_, most_blind_cases_);
    if (!id) throw NotDerived(fmt::format("the circuit's {} could not be derived", what));
    facts_.push_back(*id);
  }

  void state_facts() {
    const Circuit& source = circuit_.circuit;
    for_each_order_clause(legend_, [&](Lit a, Lit b) {
      state({circuit_.in_proof(a), circuit_.in_proof(b)}, "order of thresholds");
    });
    for (const auto& [var, edge] : edges_) {
      state({~edge.value, edge.may}, "knife edges");
      state({edge.value, ~edge.must}, "knife edges");
    }
    if (flips_ && query_.limits.weight_flips == 1) flips_->prove_chain(circuit_);
    // The exclusions come first among the constraints, in their order.
    for (std::size_t i = 0; i < source.constraints.size(); ++i) {
      const Lit constraint = circuit_.in_proof(source.constraints[i]);
      if (i < plain_.exclusions.size()) images_.imply(plain_.exclusions[i], kTrue, constraint);
      if (flips_ && !prover_.follows({constraint}))
        images_.imply(flips_->restore(), kTrue, constraint);
      state({constraint}, "region");
    }
    if (source.budget) {
      const Lit holds = circuit_.in_proof(source.budget->holds);
      if (plain_.budget) images_.imply(*plain_.budget, kTrue, holds);
      state({holds}, "budget");
    }
    state({circuit_.in_proof(source.goal)}, "goal");
  }

  Prover& prover_;
  const Query& query_;
  const pb::Outline& plain_;
  DefinedCircuit& circuit_;
  const Legend& legend_;
  Images images_;
  int most_blind_cases_;
  std::optional<BudgetBounds> budget_;
  std::optional<FlipBounds> flips_;
  std::map<StepName, Lit> labels_;
  std::map<Var, const pb::Outline::Gate*> first_labelled_;
  std::map<Var, LinkedEdge> edges_;
  std::unordered_map<std::uint64_t, Lit> gates_;  // by shape
  std::vector<Lit> blind_splits_;
  std::vector<Id> facts_;
};

}  // namespace

void link_circuit(Prover& prover, const Query& query, DefinedCircuit& circuit,
                  int most_blind_cases) {
  Linker(prover, query, circuit, most_blind_cases).link();
}

}  // namespace bnn::proof
