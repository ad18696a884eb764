// A CDCL solver left to itself decides on adder bits and spends hundreds of conflicts to rule out
// one input, although unit propagation alone evaluates the network. Kissat, CaDiCaL and their kin
// start from the highest variable, so these variables go last:
// - a copy of each input, true in the phase that favours the goal;
// - for a small region or a narrow cut, the nodes of a decision tree over it. One decision on a
//   leaf then sets all that the goal depends on, and its conflict gives a unit;
// - otherwise, with adders, cubes at and next to the corners that favour each rival class.
#include "lib/encode/guides.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "lib/circuit/influence.hpp"
#include "lib/circuit/layers.hpp"
#include "lib/region/picks.hpp"

namespace bnn {
namespace {

// A leaf costs the solver one propagation of the circuit, about a millisecond.
constexpr std::size_t kMostLeaves = 1 << 14;
// On unary sums one learnt clause rules out many leaves, and soon beats the tree.
constexpr std::size_t kMostSparseLeaves = 1 << 9;
constexpr std::size_t kWeakInputs = 12;
constexpr std::size_t kMostRivals = 16;
constexpr std::int64_t kMostWeightsForRivals = 500'000;

// The variable is the cube's negation, so that the first phase which Kissat tries picks the cube.
Lit define_cube(Gates& gates, std::span<const Term> lits) {
  const Lit cube = ~gates.new_variable();
  gates.define_any(~cube, lits, true);
  return cube;
}

class CaseTree {
 public:
  CaseTree(const Circuit& circuit, const std::optional<InputBudget>& budget,
           const std::vector<Lit>& lits) {
    std::vector<Term> cost_of(circuit.variable_count + 1, {kTrue, 0});
    if (budget) {
      for (const Term& term : budget->costs) cost_of[term.lit.var().number] = term;
      limit_ = budget->limit;
    }
    for (const Lit lit : lits) {
      const Term cost = cost_of[lit.var().number];
      splits_.push_back(cost.weight == 0 ? Term{lit, 0} : cost);
    }
  }

  // False if it has too many leaves. Each set of splits that the budget affords is one, and forks
  // off from the set without its last split. The budget's counter sets the inputs that are skipped.
  bool grow(std::size_t most_leaves) {
    Picks picks(limit_);
    for (auto split = splits_.rbegin(); split != splits_.rend(); ++split)
      picks.add_list({split->weight});
    forks_ = {{}};
    for (std::vector<std::size_t> path{0}; picks.next(); path.push_back(forks_.size() - 1)) {
      if (forks_.size() == most_leaves) return false;
      path.resize(picks.picks().size());
      const std::size_t later = std::exchange(forks_[path.back()].if_taken, forks_.size());
      forks_.push_back({splits_[splits_.size() - 1 - picks.picks().back().list].lit, later});
    }
    return true;
  }

  void define(Gates& gates) const {
    const std::vector<Node> nodes = level_by_level();
    std::vector<Lit> lits(nodes.size(), kTrue);
    for (const bool leaves : {false, true}) {
      for (std::size_t index = 1; index < nodes.size(); ++index) {
        const Node& node = nodes[index];
        if ((node.fork == 0) != leaves) continue;
        const Lit parent = lits[node.parent];
        const std::array<Term, 2> path{{{node.edge}, {parent}}};
        lits[index] = define_cube(gates, std::span(path).first(parent == kTrue ? 1 : 2));
        // With both children refuted, the parent is too.
        const Lit sibling = lits[index % 2 == 0 ? index - 1 : index + 1];
        if (sibling != kTrue && parent != kTrue) gates.add({lits[index], sibling, ~parent});
      }
    }
  }

 private:
  // The next fork on either side, or 0 at a leaf. Fork 0 only leads to the first.
  struct Fork {
    Lit lit;
    std::size_t if_left = 0, if_taken = 0;
  };
  struct Node {
    std::size_t parent;
    Lit edge;
    std::size_t fork;
  };

  std::vector<Node> level_by_level() const {
    std::vector<Node> nodes{{0, kTrue, forks_.front().if_taken}};
    for (std::size_t index = 0; index < nodes.size(); ++index) {
      if (nodes[index].fork == 0) continue;
      const Fork& fork = forks_[nodes[index].fork];
      nodes.push_back({index, ~fork.lit, fork.if_left});
      nodes.push_back({index, fork.lit, fork.if_taken});
    }
    return nodes;
  }

  std::vector<Term> splits_;
  std::int64_t limit_ = 0;
  std::vector<Fork> forks_;
};

// The goal, and where that is cheap, each class comparison that would reach it by failing.
std::vector<Lit> aims_of(const Circuit& circuit) {
  std::vector<Lit> aims{circuit.goal};
  if (circuit.budget || weight_count(circuit) > kMostWeightsForRivals) return aims;
  for (const Block& block : circuit.blocks) {
    if (block.gates.front().out != circuit.goal.var() || block.inputs.size() > kMostRivals)
      continue;
    for (const BlockInput& input : block.inputs) {
      aims.push_back(input.lit ^ (circuit.goal.negated() != (block.weight(0, input) < 0)));
    }
  }
  return aims;
}

// One cube for each list of phases, and one for each way to turn one of its weakest inputs.
void add_corners(Gates& gates, const PhaseLists& phase_lists) {
  const std::size_t weak = std::min(kWeakInputs, phase_lists.front().size() - 1);
  std::vector<std::vector<Term>> corners;
  for (const std::vector<Lit>& phases : phase_lists) {
    std::vector<Term> lits;
    for (auto lit = phases.rbegin(); lit != phases.rend(); ++lit) lits.push_back({*lit});
    const Lit strong = define_cube(gates, std::span(lits).subspan(weak));
    lits.resize(weak);
    lits.push_back({strong});
    corners.push_back(std::move(lits));
  }
  // The likeliest go last.
  std::reverse(corners.begin(), corners.end());
  for (std::size_t turned = weak; turned-- > 0;) {
    for (std::vector<Term> lits : corners) {
      lits[turned].lit = ~lits[turned].lit;
      define_cube(gates, lits);
    }
  }
  for (const std::vector<Term>& lits : corners) define_cube(gates, lits);
}

}  // namespace

std::optional<InputBudget> input_budget(const Circuit& circuit) {
  if (!circuit.budget || circuit.budget->holds.is_constant()) return std::nullopt;
  const Lit holds = circuit.budget->holds;
  std::vector<bool> is_gate(circuit.variable_count + 1);
  for (const Block& block : circuit.blocks) {
    for (const Gate& gate : block.gates) {
      is_gate[gate.out.number] = true;
      if (gate.out != holds.var()) continue;
      LinearSum sum;
      sum.assign_row(block, gate.row);
      const std::int64_t bound = sum.reduced(gate.bound);
      for (Term& term : sum.terms) {
        if (is_gate[term.lit.var().number]) return std::nullopt;
        term.lit = term.lit ^ !holds.negated();
      }
      return InputBudget{gate.out, sum.terms, holds.negated() ? bound - 1 : sum.total - bound};
    }
  }
  return std::nullopt;
}

PhaseLists guiding_phases(const Circuit& circuit) {
  if (circuit.goal.is_constant() || circuit.projected) return {};
  return inputs_by_influence(circuit, aims_of(circuit));
}

void add_guides(Gates& gates, const Circuit& circuit, const CircuitShape& shape,
                const std::optional<InputBudget>& budget, const PhaseLists& phase_lists) {
  if (phase_lists.empty()) return;
  const std::vector<Lit>& inputs = phase_lists.front();
  for (auto lit = inputs.rbegin(); lit != inputs.rend(); ++lit) {
    gates.define_equal(gates.new_variable(), *lit);
  }
  const auto add_tree = [&](CaseTree tree) {
    const bool fits = tree.grow(shape.is_sparse ? kMostSparseLeaves : kMostLeaves);
    if (fits) tree.define(gates);
    return fits;
  };
  // The inputs come first: a pattern of neurons that no input has can stall the walk over leaves.
  if (add_tree({circuit, budget, inputs})) return;
  const std::vector<Lit> cut(shape.cut.begin(), shape.cut.end());
  if (shape.cuts_at_neurons && add_tree({circuit, std::nullopt, cut})) return;
  if (!shape.is_sparse && phase_lists.size() > 1) add_corners(gates, phase_lists);
}

}  // namespace bnn
