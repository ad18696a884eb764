#pragma once

#include "lib/query/answer.hpp"

namespace bnn {

enum class ExitCode {
  Success = 0,  // from cnf2witness and bnnsolve: undecided
  Error = 1,
  NotEstablished = 2,  // a gate of bnnsolve does not hold, or bnnproof check cannot decide afresh
  Witness = 10,
  NoWitness = 20,
  Optimum = 30,
};

inline ExitCode exit_code(Verdict verdict) {
  if (verdict == Verdict::Sat) return ExitCode::Witness;
  if (verdict == Verdict::Unsat) return ExitCode::NoWitness;
  return verdict == Verdict::Optimum ? ExitCode::Optimum : ExitCode::Success;
}

}  // namespace bnn
