#include "lib/circuit/circuit.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "lib/base/control.hpp"

namespace bnn {
namespace {

class Renumbering {
 public:
  explicit Renumbering(std::int32_t count) : numbers_(count + 1) {}

  void number(Var& var) { var.number = numbers_[var.number] = ++count_; }
  void apply(Lit& lit) const { lit = Lit(Var{numbers_[lit.var().number]}) ^ lit.negated(); }
  std::int32_t count() const { return count_; }

 private:
  std::vector<std::int32_t> numbers_;
  std::int32_t count_ = 0;
};

void keep_used_choices(Circuit& circuit, std::vector<bool>& used) {
  // The two sides of a pair stay or go together: a lone side stands for an input that is shared.
  std::set<int> used_inputs;
  for (const Choice& choice : circuit.legend.choices) {
    for (const Var var : choice.variables) {
      if (circuit.projected || used[var.number]) used_inputs.insert(choice.input);
    }
  }
  std::erase_if(circuit.legend.choices,
                [&](const Choice& choice) { return !used_inputs.contains(choice.input); });
  for (const Var var : circuit.legend.input_variables()) used[var.number] = true;
}

void renumber(Circuit& circuit) {
  Renumbering renumbering(circuit.variable_count);
  Legend& legend = circuit.legend;
  for (Choice& choice : legend.choices) {
    for (Var& var : choice.variables) renumbering.number(var);
  }
  for (Edge& edge : legend.edges) renumbering.number(edge.variable);
  for (Block& block : circuit.blocks) {
    for (BlockInput& input : block.inputs) renumbering.apply(input.lit);
    for (Gate& gate : block.gates) renumbering.number(gate.out);
  }
  for (Edge& edge : legend.edges) {
    renumbering.apply(edge.may);
    renumbering.apply(edge.must);
  }
  for (NeuronLabel& label : legend.neurons) renumbering.apply(label.lit);
  for (OutputLabel& label : legend.outputs) renumbering.apply(label.lit);
  for (Lit& split : circuit.splits) renumbering.apply(split);
  renumbering.apply(circuit.goal);
  for (Lit& constraint : circuit.constraints) renumbering.apply(constraint);
  if (circuit.budget) renumbering.apply(circuit.budget->holds);
  if (circuit.objective) {
    for (Term& term : *circuit.objective) renumbering.apply(term.lit);
  }
  circuit.variable_count = renumbering.count();
}

// The rows or the columns of a matrix that are in use, numbered without gaps.
class UsedLines {
 public:
  void use(std::size_t line) {
    if (line >= places_.size()) places_.resize(line + 1);
    places_[line] = 1;
  }
  std::vector<std::int32_t> close_gaps() {
    std::vector<std::int32_t> lines;
    for (std::int32_t line = 0; line < places_.size(); ++line) {
      if (std::exchange(places_[line], lines.size()) != 0) lines.push_back(line);
    }
    return lines;
  }
  void apply(std::int32_t& line) const { line = places_[line]; }

 private:
  std::vector<std::int32_t> places_;
};

// In a small region few neurons are open, and engines should not pay for whole layers.
void trim_weights(const std::vector<Block*>& sharers) {
  UsedLines rows, columns;
  for (const Block* block : sharers) {
    for (const Gate& gate : block->gates) rows.use(gate.row);
    for (const BlockInput& input : block->inputs) columns.use(input.column);
  }
  const Weights& whole = *sharers.front()->weights;
  const std::vector<std::int32_t> kept_rows = rows.close_gaps(), kept = columns.close_gaps();
  if (2 * kept_rows.size() * kept.size() > whole.values.size()) return;
  const auto part = std::make_shared<Weights>(
      Weights{static_cast<int>(kept_rows.size()), static_cast<int>(kept.size())});
  part->values.reserve(kept_rows.size() * kept.size());
  for (const std::int32_t row : kept_rows) {
    for (const std::int32_t column : kept) part->values.push_back(whole.row(row)[column]);
  }
  for (Block* block : sharers) {
    block->weights = part;
    for (Gate& gate : block->gates) rows.apply(gate.row);
    for (BlockInput& input : block->inputs) columns.apply(input.column);
  }
}

}  // namespace

std::vector<Lit> Circuit::requirements() const {
  std::vector<Lit> all = constraints;
  if (budget) all.push_back(budget->holds);
  all.push_back(goal);
  return all;
}

std::vector<bool> used_variables(const Circuit& circuit) {
  std::vector<bool> used(circuit.variable_count + 1);
  for (const Lit lit : circuit.requirements()) used[lit.var().number] = true;
  if (circuit.objective) {
    for (const Term& term : *circuit.objective) used[term.lit.var().number] = true;
  }
  std::vector<int> rows;
  for (auto block = circuit.blocks.rbegin(); block != circuit.blocks.rend(); ++block) {
    throw_if_stopped();
    rows.clear();
    for (const Gate& gate : block->gates) {
      if (used[gate.out.number]) rows.push_back(gate.row);
    }
    for (const BlockInput& input : block->inputs) {
      const auto reads = [&](int row) { return block->weight(row, input) != 0; };
      if (std::any_of(rows.begin(), rows.end(), reads)) used[input.lit.var().number] = true;
    }
  }
  return used;
}

void remove_unused(Circuit& circuit) {
  std::vector<bool> used = used_variables(circuit);
  keep_used_choices(circuit, used);
  used[0] = false;
  const auto unused = [&](const auto& item) { return !used[item.lit.var().number]; };
  for (Block& block : circuit.blocks) {
    std::erase_if(block.gates, [&](const Gate& gate) { return !used[gate.out.number]; });
    std::erase_if(block.inputs, unused);
  }
  std::erase_if(circuit.blocks, [](const Block& block) { return block.gates.empty(); });
  Legend& legend = circuit.legend;
  std::erase_if(legend.edges, [&](const Edge& edge) { return !used[edge.variable.number]; });
  std::erase_if(legend.neurons, unused);
  std::erase_if(legend.outputs, unused);
  std::erase_if(circuit.splits, [&](Lit split) { return !used[split.var().number]; });
  renumber(circuit);
  std::map<const Weights*, std::vector<Block*>> layers;
  for (Block& block : circuit.blocks) {
    if (block.weights) layers[block.weights.get()].push_back(&block);
  }
  for (const auto& layer : layers) trim_weights(layer.second);
}

void evaluate_gates(const Circuit& circuit, Assignment& assignment) {
  std::vector<BlockInput> holding;
  for (const Block& block : circuit.blocks) {
    holding.clear();
    for (const BlockInput& input : block.inputs) {
      if (assignment.value(input.lit).value_or(input.lit.negated())) holding.push_back(input);
    }
    int row = -1;
    std::int64_t sum = 0;
    for (const Gate& gate : block.gates) {
      if (gate.row != row) {
        row = gate.row;
        sum = 0;
        for (const BlockInput& input : holding) sum += block.weight(row, input);
      }
      assignment.set(Lit(gate.out) ^ (sum < gate.bound));
    }
  }
}

}  // namespace bnn
