// The engines. Each sets itself up at its first slice, so making one costs nothing.
#pragma once

#include <memory>

#include "lib/encode/encode.hpp"
#include "lib/region/space.hpp"
#include "lib/search/decider.hpp"

namespace bnn::search {

std::unique_ptr<Decider> enumerator(std::shared_ptr<const Space> space);

// Never refutes. It gives up once it has spent `patience`.
std::unique_ptr<Decider> local_search(std::shared_ptr<const Space> space, std::uint64_t seed,
                                      Effort patience);

std::unique_ptr<Decider> embedded_sat(std::shared_ptr<const Circuit> circuit, Encoding encoding,
                                      std::uint64_t seed);

std::unique_ptr<Decider> counterexample_guided(std::shared_ptr<const Circuit> circuit,
                                               Encoding encoding, int split_layer,
                                               std::uint64_t seed);

using CircuitSource = std::function<std::shared_ptr<const Circuit>()>;

// The other engines by turns, in shares that follow from the circuit's structure and their
// progress. The circuit may lack budget gates: engines that need them get their own, when their
// turn first comes.
std::unique_ptr<Decider> portfolio(const std::shared_ptr<const Circuit>& circuit,
                                   const Limits& limits, CircuitSource with_budget_gates,
                                   Encoding encoding, std::uint64_t seed);

}  // namespace bnn::search
