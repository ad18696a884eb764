// Small Boolean gates as clauses (Tseitin, both directions). They fold constants, and an equal
// gate is written once, as far as a bounded memory recalls it.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

#include "lib/encode/commentary.hpp"
#include "lib/encode/encode.hpp"
#include "lib/encode/gate_memory.hpp"

namespace bnn {

struct AdderBits {
  Lit sum, carry;
};

class Gates {
 public:
  Gates(std::int32_t variable_count, ClauseSink& sink);

  Lit and_gate(Lit a, Lit b);
  Lit or_gate(Lit a, Lit b) { return ~and_gate(~a, ~b); }
  // already | (last & before): one cell of a counter. `already` must imply `before`.
  Lit counter_cell(Lit already, Lit last, Lit before);
  Lit majority(Lit a, Lit b, Lit c);
  AdderBits half_adder(Lit a, Lit b);
  AdderBits full_adder(Lit a, Lit b, Lit c);
  // A full adder of two XORs and a multiplexer. XORs do not care about signs, so neurons with any
  // weights share them, and the first column of a whole layer costs next to nothing.
  AdderBits lean_adder(Lit a, Lit b, Lit c);

  void define_equal(Lit out, Lit value);
  void define_any(Lit out, std::span<const Term> terms, bool negate_terms);

  Lit new_variable();
  void add(std::initializer_list<Lit> clause) { add(std::span(clause.begin(), clause.size())); }
  void add(std::span<const Lit> clause) {
    ++size_.clauses;
    sink_.add(clause);
  }
  FormulaSize& size() { return size_; }
  // Null unless someone listens.
  Commentary* commentary() const { return commentary_; }

 private:
  // The first of the gate's `outputs` consecutive variables, and whether it is new.
  std::pair<Lit, bool> find_or_add(const GateKey& key, int outputs);
  // These two take distinct variables.
  Lit xor_gate(Lit a, Lit b);
  Lit ite_gate(Lit condition, Lit then, Lit otherwise);
  void define_majority(Lit out, Lit a, Lit b, Lit c);

  ClauseSink& sink_;
  Commentary* commentary_ = sink_.commentary();
  FormulaSize size_;
  GateMemory memory_;
  std::vector<Lit> long_clause_;
};

}  // namespace bnn
