// What the parts of lower() share.
#pragma once

#include <map>
#include <optional>

#include "lib/network/integer_sum.hpp"

namespace bnn {

// An element of a tensor, as a function of one input, sum or pool.
struct Element {
  std::int32_t preactivation = 0;
  std::int32_t index = 0;  // among the preactivation's results
  FunctionId function = Functions::kVariable;
};

// Elements that were made units together, with one scale of levels.
struct UnitSet {
  Numbering<Element> elements;
  Feed feed;  // by number in `elements`
};

// The inputs, or an instruction that combines elements.
struct Preactivation {
  Origin origin;
  std::optional<IntegerSum> sum;
  const Patches* pool = nullptr;
  std::vector<Element> pooled;           // the pool's operand
  std::shared_ptr<const UnitSet> units;  // the latest that were made of its results
};
inline constexpr int kRawInputs = 0;

// The values that a unit can take.
struct UnitReach {
  Interval reach;
  std::int64_t stride = 0;
};

struct Lowering {
  const InputDomain& domain;
  KnifeEdges knife_edges;
  Signs signs = Signs::Fixed;
  Functions functions;
  std::vector<Preactivation> preactivations;
  Effort effort;
  Network network;
  std::map<FunctionId, std::string> bends;  // operators that are neither affine nor a step
  Numbering<UnitReach> reaches;
  std::vector<std::int32_t> reach_of_unit;
  std::int64_t nested_work = 0;  // multiplications, to write out the sums of sums
};

// Whether the element is a sum but for a constant factor and term.
inline bool is_affine_in_sum(const Lowering& lowering, const Element& element) {
  return lowering.preactivations[element.preactivation].sum &&
         lowering.functions.is_affine(element.function);
}

// Tells apart whatever a runtime might round differently.
inline Fingerprint sum_spelling(const Lowering& lowering, const Element& element,
                                const SumScale& scale) {
  Fingerprint spelling = lowering.functions.spelling(element.function);
  for (const char letter : lowering.preactivations[element.preactivation].origin.kind)
    spelling.add(letter);
  return spelling.add(scale);
}

// Adds the layers that compute `elements`, unless they are there, and gives their integer form.
Feed add_units(Lowering& lowering, std::span<const Element> elements);

// Sets the network's head and scores.
void add_head(Lowering& lowering, std::span<const Element> logits);

}  // namespace bnn
