#include "lib/sat/solver.hpp"

#include <cadical.hpp>

extern "C" {
#include <picosat/picosat.h>
}

#include "lib/base/control.hpp"
#include "lib/base/error.hpp"

namespace bnn::sat {
namespace {

class Cadical final : public Solver, CaDiCaL::Terminator, CaDiCaL::Learner {
 public:
  Cadical(std::int32_t variables, std::uint64_t seed, std::FILE* drat) {
    solver_.set("quiet", 1);
    solver_.set("seed", static_cast<int>(seed % 1'000'000'000));
    invariant(drat == nullptr || solver_.trace_proof(drat, "proof"));
    if (variables > 0) solver_.reserve(variables);
    solver_.connect_terminator(this);
    solver_.connect_learner(this);
  }

  void add(std::span<const Lit> clause) override {
    for (const Lit lit : clause) solver_.add(lit.dimacs());
    solver_.add(0);
  }
  Status solve(std::span<const Lit> assumptions, int limit) override {
    for (const Lit lit : assumptions) solver_.assume(lit.dimacs());
    solver_.limit("conflicts", limit);
    try {
      return static_cast<Status>(solver_.solve());
    } catch (const Stopped&) {
      return Status::Unknown;
    }
  }
  bool holds(Lit lit) override { return (solver_.val(lit.var().number) > 0) != lit.negated(); }
  bool failed(Lit assumption) override { return solver_.failed(assumption.dimacs()); }
  void set_phase(Lit lit) override { solver_.phase(lit.dimacs()); }

 private:
  bool terminate() override { return stopped(); }
  // CaDiCaL asks the terminator only between conflicts, and a case tree gives thousands in a row.
  bool learning(int /*size*/) override {
    throw_if_stopped();
    return false;
  }
  void learn(int /*lit*/) override {}

  CaDiCaL::Solver solver_;
};

class Picosat final : public Solver {
 public:
  Picosat(std::int32_t variables, std::span<const Var> preferred) {
    picosat_set_plain(get(), 1);  // probing costs far more than it finds here, and ignores a stop
    picosat_set_interrupt(get(), nullptr, [](void*) { return stopped() ? 1 : 0; });
    picosat_adjust(get(), variables);
    for (const Var var : preferred) picosat_set_more_important_lit(get(), var.number);
  }

  void add(std::span<const Lit> clause) override {
    for (const Lit lit : clause) picosat_add(get(), lit.dimacs());
    picosat_add(get(), 0);
  }
  Status solve(std::span<const Lit> assumptions, int limit) override {
    for (const Lit lit : assumptions) picosat_assume(get(), lit.dimacs());
    return static_cast<Status>(picosat_sat(get(), limit));
  }
  bool holds(Lit lit) override {
    return (picosat_deref(get(), lit.var().number) > 0) != lit.negated();
  }
  bool failed(Lit lit) override { return picosat_failed_assumption(get(), lit.dimacs()) != 0; }
  void set_phase(Lit lit) override { picosat_set_default_phase_lit(get(), lit.dimacs(), 1); }

 private:
  PicoSAT* get() { return solver_.get(); }

  std::unique_ptr<PicoSAT, decltype(&picosat_reset)> solver_{picosat_init(), picosat_reset};
};

}  // namespace

Assignment Solver::model(const Legend& legend) {
  Assignment assignment;
  for (const Var var : legend.free_variables()) assignment.set(Lit(var) ^ !holds(Lit(var)));
  return assignment;
}

std::unique_ptr<Solver> cadical(std::int32_t variables, std::uint64_t seed, std::FILE* drat) {
  return std::make_unique<Cadical>(variables, seed, drat);
}

std::unique_ptr<Solver> picosat(std::int32_t variables, std::span<const Var> preferred) {
  return std::make_unique<Picosat>(variables, preferred);
}

}  // namespace bnn::sat
