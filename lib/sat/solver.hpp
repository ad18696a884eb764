// The embedded SAT solvers, behind one interface. Each heeds the thread's Control.
#pragma once

#include <cstdio>
#include <memory>
#include <span>

#include "lib/encode/encode.hpp"

namespace bnn::sat {

enum class Status { Unknown = 0, Sat = 10, Unsat = 20 };
inline constexpr int kNoLimit = -1;

class Solver : public ClauseSink {
 public:
  // Unknown past the limit: on conflicts in CaDiCaL, on decisions in PicoSAT. Also after a stop,
  // and then the solver is of no further use.
  virtual Status solve(std::span<const Lit> assumptions, int limit) = 0;
  // After Sat.
  virtual bool holds(Lit lit) = 0;
  // After Unsat: whether the refutation used this assumption.
  virtual bool failed(Lit assumption) = 0;
  // Decisions on its variable make the literal true.
  virtual void set_phase(Lit lit) = 0;

  // After Sat: the values of the free variables.
  Assignment model(const Legend& legend);
};

// `drat` receives a binary proof.
std::unique_ptr<Solver> cadical(std::int32_t variables, std::uint64_t seed,
                                std::FILE* drat = nullptr);
// Far cheaper for each call. It decides on the `preferred` variables first.
std::unique_ptr<Solver> picosat(std::int32_t variables, std::span<const Var> preferred);

}  // namespace bnn::sat
