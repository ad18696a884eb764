#pragma once

namespace bnn {

enum class ExitCode {
  Success = 0,  // from cnf2witness and bnnsolve: undecided
  Error = 1,
  NotRederived = 2,  // bnnproof check: every link holds but one that this release cannot derive
  Witness = 10,
  NoWitness = 20,
  Optimum = 30,
};

}  // namespace bnn
