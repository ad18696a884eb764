// The form between properties and back ends: free variables and threshold gates.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "lib/circuit/legend.hpp"
#include "lib/circuit/literal.hpp"
#include "lib/circuit/norm.hpp"
#include "lib/network/network.hpp"

namespace bnn {

// In row r of its block, this input adds weights(r, column) * scale when `lit` holds.
struct BlockInput {
  Lit lit;
  std::int32_t column = 0;
  std::int64_t scale = 1;
};

// out <=> the sum of the row is at least `bound`. Weights have either sign.
struct Gate {
  Var out;
  std::int32_t row = 0;
  std::int64_t bound = 0;
};

// Gates on one list of inputs. No input is constant; a variable may stand several times in a row.
struct Block {
  std::vector<BlockInput> inputs;
  std::shared_ptr<const Weights> weights;  // a layer's; without it every weight is 1
  std::vector<Gate> gates;                 // those of one row stand together

  std::int64_t weight(int row, const BlockInput& input) const {
    return weights ? weights->row(row)[input.column] * input.scale : input.scale;
  }
};

// A limit on the cost of a witness. Under L-infinity the choices' ranges say it all.
struct Budget {
  std::int64_t limit = 0;
  Lit holds;
};

struct Circuit {
  std::int32_t variable_count = 0;  // each belongs to a choice, an edge or a gate
  std::vector<Block> blocks;        // a block reads only free variables and earlier blocks
  Legend legend;

  // A witness makes the goal, every constraint and the budget hold. Any of them may be constant.
  Lit goal;
  std::vector<Lit> constraints;
  std::optional<Budget> budget;

  // The cost of a witness combines, over the choices, the cost of moving from the origin to the
  // nearest value of the cell; for pairs, the cost between the two cells of each input.
  Norm norm = Norm::Infinity;
  bool pairs = false;
  // Gates that halve the region, the coarsest first. A search does well to decide them before
  // anything else, since bounds say little until it is known where the changes lie.
  std::vector<Lit> splits;

  // Under `minimize`: positive weights that add up to the cost.
  std::optional<std::vector<Term>> objective;
  // Under `count`: assignments to the choices' variables match the witnesses one for one.
  bool projected = false;
  // False where the user asked for every neuron, so that back ends fold none either.
  bool simplified = true;

  std::vector<Lit> requirements() const;
};

// By variable number: whether a requirement or the objective reads it.
std::vector<bool> used_variables(const Circuit& circuit);

// Drops the gates, edges and (unless projected) choices that no requirement or objective reads,
// and numbers the rest without gaps: free variables first, then gates in order. Weights that are
// mostly unread are cut down to the rows and columns in use.
void remove_unused(Circuit& circuit);

// Completes an assignment of the free variables, gate by gate.
void evaluate_gates(const Circuit& circuit, Assignment& assignment);

}  // namespace bnn
