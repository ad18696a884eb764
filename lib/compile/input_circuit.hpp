// A query's inputs as free variables, each in as few as its thresholds and range need.
#pragma once

#include <array>
#include <vector>

#include "lib/compile/network_circuit.hpp"
#include "lib/query/query.hpp"

namespace bnn {

struct FreeInput {
  Choice cells;                 // without variables
  std::array<Value, 2> values;  // the second is for pairs, and is the first where they agree
};

std::vector<FreeInput> add_inputs(Builder& builder, const Query& query,
                                  const std::vector<InputUse>& uses);

std::vector<Value> values_of(const std::vector<FreeInput>& inputs, int side);

// An image under the universal perturbation that the inputs stand for.
std::vector<Value> perturbed_values(Builder& builder, const Query& query, const Point& image,
                                    const std::vector<FreeInput>& inputs,
                                    const std::vector<InputUse>& uses);

}  // namespace bnn
