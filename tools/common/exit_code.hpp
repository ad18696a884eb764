#pragma once

namespace bnn {

enum class ExitCode {
  Success = 0,  // from cnf2witness and bnnsolve: undecided
  Error = 1,
  NotEstablished = 2,  // bnnproof check: no link fails, but the claim could not be decided afresh
  Witness = 10,
  NoWitness = 20,
  Optimum = 30,
};

}  // namespace bnn
