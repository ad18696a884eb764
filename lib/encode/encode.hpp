// From a circuit to clauses.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "lib/circuit/circuit.hpp"

namespace bnn {

enum class Encoding { Auto, Adder, Sequential, Totalizer, Sorter };

// Rises whenever the same query gives other clauses.
inline constexpr int kEncoderRevision = 2;

struct FormulaSize {
  std::int64_t variables = 0;
  std::int64_t clauses = 0;
  std::int64_t definitions = 0;  // the leading clauses, which only define variables
};

class Commentary;

class ClauseSink {
 public:
  virtual ~ClauseSink() = default;
  // No literal is constant, repeated or opposed, and no clause is empty.
  virtual void add(std::span<const Lit> clause) = 0;

  virtual Commentary* commentary() { return nullptr; }

  // A format with cardinality constraints takes the gates whose weights are all 1 as they are.
  virtual bool takes_cardinality() const { return false; }
  // out <=> at least `bound` of the literals hold, with bound in 1..size.
  virtual void add_cardinality(std::span<const Term> /*terms*/, std::int64_t /*bound*/,
                               Lit /*out*/) {}
};

// The circuit's variables keep their numbers, and helpers follow them. The definitions come first,
// in an order of evaluation: each clause starts with the variable that it defines, and unit
// propagation on them fixes every variable once the free ones are set. Then come the order
// clauses of the choices and the requirements.
// It breaks off, with the size so far, once that exceeds `most_clauses`.
FormulaSize encode(const Circuit& circuit, Encoding encoding, ClauseSink& sink,
                   std::int64_t most_clauses = INT64_MAX);

// The same, but it counts first: `on_size` is called before the first clause, and a formula of over
// `most_clauses` is refused with an estimate.
void measure_and_encode(const Circuit& circuit, Encoding encoding, ClauseSink& sink,
                        std::int64_t most_clauses,
                        const std::function<void(const FormulaSize&)>& on_size);

}  // namespace bnn
