// One copy of a network's hidden layers as gates.
#pragma once

#include <unordered_map>
#include <vector>

#include "lib/circuit/builder.hpp"
#include "lib/network/network.hpp"

namespace bnn {

// What a network needs to know about one of its inputs.
struct InputUse {
  bool raw = false;                        // its very value
  std::vector<const Activation*> readers;  // whether it has reached their steps
  std::vector<InputValue> cuts;            // whether it has reached these
  // If not empty, the one reader's steps are taken here and have no knife edges.
  std::vector<InputValue> sharp_steps;

  std::vector<InputValue> all_cuts() const;
};

// Adds this network's needs to those already there.
void add_input_uses(const Network& network, std::vector<InputUse>& uses);

// A real input meets each level of its one activation on either side of a knife edge anyway, so
// whether there is a witness does not depend on where in the edge the step is taken.
void sharpen_steps(Interval reach, InputUse& use);

enum class Edges {
  Free,     // a variable decides each knife edge
  Bounded,  // each unit has a least and a greatest value
};

class WeightFlips;

struct CopyOptions {
  int index = 0;  // which image, point of a pair, or model
  Edges edges = Edges::Free;
  bool shares_inputs = false;  // with every other copy
  bool ranks_classes = true;   // as in CompileOptions
  const WeightFlips* flips = nullptr;
};

// The network's units on the given inputs.
struct NetworkCopy {
  const Network* network = nullptr;
  CopyOptions options;
  std::vector<Value> units;                 // their least values
  std::unordered_map<Unit, Value> highest;  // where that is another
  std::vector<Value> logit_shifts;  // what flipped weights add to each logit's sum, if any may flip

  // Whether equal values here and in another copy stand for equal floats.
  bool rounds_like_others() const { return options.shares_inputs || !network->has_residue; }

  const Value& high(Unit unit) const {
    const auto found = highest.find(unit);
    return found == highest.end() ? units[unit] : found->second;
  }
};

NetworkCopy add_network(Builder& builder, const Network& network, std::vector<Value> inputs,
                        const std::vector<InputUse>& uses, const CopyOptions& options);

}  // namespace bnn
