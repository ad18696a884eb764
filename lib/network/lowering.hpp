// What the parts of lower() share.
#pragma once

#include <optional>

#include "lib/network/integer_sum.hpp"

namespace bnn {

// An element of a tensor, as a function of one input, sum or pool.
struct Element {
  std::int32_t stage = 0;
  std::int32_t index = 0;  // among the stage's results
  FunctionId function = Functions::kVariable;
};

// The inputs, or an instruction that combines elements.
struct Stage {
  Origin origin;
  std::optional<IntegerSum> sum;
  const Patches* pool = nullptr;
  std::vector<Element> pooled;  // the pool's operand
};
inline constexpr int kInputStage = 0;

struct Lowering {
  const InputDomain& domain;
  KnifeEdges knife_edges;
  Functions functions;
  std::vector<Stage> stages;
  Effort effort;
  Network network;
};

// Tells apart whatever a runtime might round differently.
inline Fingerprint sum_spelling(const Lowering& lowering, const Element& element,
                                const SumScale& scale) {
  Fingerprint spelling = lowering.functions.spelling(element.function);
  for (const char letter : lowering.stages[element.stage].origin.kind) spelling.add(letter);
  return spelling.add(scale);
}

// Adds the layers that compute `elements`, and gives their integer form.
Feed add_units(Lowering& lowering, std::span<const Element> elements);

// Sets the network's head and scores.
void add_head(Lowering& lowering, std::span<const Element> logits);

}  // namespace bnn
