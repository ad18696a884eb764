#pragma once

#include <memory>
#include <span>
#include <vector>

#include "lib/region/space.hpp"
#include "lib/search/enumerate/batch.hpp"
#include "lib/search/enumerate/sliced_circuit.hpp"

namespace bnn::search {

// Runs a circuit on a batch of points at once. Each thread needs its own.
class SlicedEvaluator {
 public:
  SlicedEvaluator(const Space& space, const SlicedCircuit& circuit);

  // The lanes that are witnesses. Each point flips `moved`, and then its own variables.
  Lanes witnesses(std::span<const Var> moved, const Batch& batch);

  // A signal has a usual value and, if it varies, a slot: the lanes in which it has the other
  // value, followed by their complement.
  struct Signals {
    const SlicedCircuit& circuit;
    std::vector<std::uint8_t> usual;   // by variable number
    std::vector<const Lanes*> slots;   // by variable number; null for a constant
    std::unique_ptr<Lanes[]> storage;  // only its start is ever touched
    Lanes* free_slot = nullptr;
    // For the inputs of the block at hand.
    std::vector<std::uint64_t> usual_mask, varying_mask;
    std::vector<const Lanes*> input_slots, operands;
  };

 private:
  const Space& space_;
  Signals signals_;
};

}  // namespace bnn::search
