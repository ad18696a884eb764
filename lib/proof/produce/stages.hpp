// A circuit's clauses, cut into stages at the circuit's gates: stage s holds what can be computed
// from gates of depth s or less. For a network, a stage is a layer. Only the order of the clauses
// and their first literals are relied on, so any encoding will do.
#pragma once

#include <vector>

#include "lib/encode/encode.hpp"
#include "lib/proof/produce/clause_list.hpp"

namespace bnn::proof {

struct EncodedCircuit {
  std::int64_t variables = 0;
  ClauseList definitions;  // in an order of evaluation
  ClauseList assertions;

  ClauseId last_id() const { return static_cast<ClauseId>(definitions.size() + assertions.size()); }
};

EncodedCircuit encode_for_proof(const Circuit& circuit, Encoding encoding);

// Its clauses number their variables from 0, with the inputs first.
struct Stage {
  std::vector<Var> inputs;   // in the formula's numbering: all that this or a later stage reads
  std::vector<Var> outputs;  // in the stage's numbering: the next stage's inputs
  int variables = 0;
  ClauseList definitions, assertions;
};

// The first stage's inputs are the free variables. The last stage has no outputs.
std::vector<Stage> cut_into_stages(const EncodedCircuit& formula, std::int32_t circuit_variables);

}  // namespace bnn::proof
