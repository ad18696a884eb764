// What a manifest says of a query, whichever way it is written.
#pragma once

#include "lib/circuit/circuit.hpp"
#include "tools/bnnbench/journal.hpp"
#include "tools/bnnbench/queries.hpp"

namespace bnn {

struct Assessment {
  Answer answer;
  Row cells;  // the answer, and what tells how easy it is to find
};

// The engines get so many seconds; with 0, neither they nor the sampler run.
Assessment assess(const BenchQuery& query, const Circuit& circuit, double seconds, int threads);

// answer, established_by, cost and count.
Row answer_cells(const Answer& answer);

// Why the answer cannot be right for an instance with these cells; empty if it may be.
std::string contradiction(const Row& instance, const Answer& answer);

}  // namespace bnn
