// Counterexample-guided search (Narodytska et al., AAAI 2018). The circuit is cut after a layer.
// The generator, with the inputs and the first layers, proposes values for the signals on the cut.
// The verifier, with the rest and the goal, takes them as assumptions. When it refutes them, its
// failed assumptions are a Craig interpolant, and their negation goes to the generator as a clause.
#include <algorithm>
#include <set>

extern "C" {
#include <picosat/picosat.h>
}

#include "lib/base/random.hpp"
#include "lib/sat/clause_feed.hpp"
#include "lib/search/engines.hpp"
#include "lib/search/enumerate/sliced_circuit.hpp"

namespace bnn::search {
namespace {

struct Halves {
  Circuit generator, verifier;
  std::set<Var> cut;
};

Halves cut_after(const Circuit& circuit, int layer) {
  Halves halves;
  halves.generator.variable_count = halves.verifier.variable_count = circuit.variable_count;
  halves.generator.legend.choices = circuit.legend.choices;
  std::vector<int> layers(circuit.variable_count + 1);  // of sums, on the longest way to each
  for (const Block& block : circuit.blocks) {
    int depth = 0;
    for (const BlockInput& input : block.inputs) {
      depth = std::max(depth, layers[input.lit.var().number]);
    }
    depth += block.weights ? 1 : 0;
    for (const Gate& gate : block.gates) layers[gate.out.number] = depth;
    (depth <= layer ? halves.generator : halves.verifier).blocks.push_back(block);
    for (const BlockInput& input : block.inputs) {
      const Var var = input.lit.var();
      if (depth > layer && layers[var.number] <= layer) halves.cut.insert(var);
    }
  }
  for (const Lit lit : circuit.requirements()) {
    const bool early = layers[lit.var().number] <= layer;
    (early ? halves.generator : halves.verifier).constraints.push_back(lit);
  }
  return halves;
}

class Pico {
 public:
  std::optional<Finding> load(const Circuit& circuit, Encoding encoding,
                              std::span<const Var> inputs, const Stop& stop) {
    picosat_set_plain(get(), 1);  // probing costs far more than it finds here, and ignores a stop
    picosat_adjust(get(), circuit.variable_count);
    for (const Var var : inputs) picosat_set_more_important_lit(get(), var.number);
    return feed_clauses(circuit, encoding, stop, [&](int lit) { picosat_add(get(), lit); });
  }

  // A negative limit on the decisions is none.
  int solve(std::span<const int> assumptions, int decisions, Stop stop) {
    picosat_set_interrupt(get(), &stop,
                          [](void* state) { return (*static_cast<Stop*>(state))() ? 1 : 0; });
    for (const int lit : assumptions) picosat_assume(get(), lit);
    return picosat_sat(get(), decisions);
  }

  void keep_failed(std::vector<int>& assumptions) {
    std::erase_if(assumptions, [&](int lit) { return picosat_failed_assumption(get(), lit) == 0; });
  }

  void forbid(std::span<const int> lits) {
    for (const int lit : lits) picosat_add(get(), -lit);
    picosat_add(get(), 0);
  }

  void prefer(Lit lit) { picosat_set_default_phase_lit(get(), lit.dimacs(), 1); }
  bool holds(Var var) { return picosat_deref(get(), var.number) > 0; }

 private:
  PicoSAT* get() { return solver_.get(); }

  std::unique_ptr<PicoSAT, decltype(&picosat_reset)> solver_{picosat_init(), picosat_reset};
};

class Ceg : public Decider {
 public:
  Ceg(std::shared_ptr<const Circuit> circuit, Encoding encoding, int split_layer,
      std::uint64_t seed)
      : circuit_(std::move(circuit)),
        inputs_(free_variables(circuit_->legend)),
        encoding_(encoding),
        split_layer_(split_layer),
        random_(seed, 0) {}

  Finding advance(Effort effort, int /*threads*/, const Stop& stop) override {
    if (!loaded_) {
      if (std::optional<Finding> ended = load(stop)) return *ended;
    }
    const Effort per_round = 50'000 + 2'000 * weight_count(*circuit_);
    for (credit_ += effort; credit_ > 0 && !stop(); credit_ -= per_round) {
      // Left to its saved phases, the generator would never leave one corner of the region.
      for (const Var var : inputs_) generator_.prefer(Lit(var) ^ random_.chance(0.5));
      const int proposal = generator_.solve({}, -1, stop);
      if (proposal == PICOSAT_UNSATISFIABLE) return {Finding::Kind::Refuted, "ceg"};
      if (proposal != PICOSAT_SATISFIABLE) break;
      std::vector<int> core;
      for (const Var var : cut_) core.push_back((Lit(var) ^ !generator_.holds(var)).dimacs());
      const int verdict = verifier_.solve(core, -1, stop);
      if (verdict == PICOSAT_SATISFIABLE) {
        return found_by_solver(circuit_, "ceg", [&](Var var) { return generator_.holds(var); });
      }
      if (verdict != PICOSAT_UNSATISFIABLE) break;
      verifier_.keep_failed(core);
      shrink(core, stop);
      generator_.forbid(core);
    }
    return {.source = "ceg"};
  }

 private:
  std::optional<Finding> load(const Stop& stop) {
    loaded_ = true;
    const Halves halves = cut_after(*circuit_, split_layer_);
    cut_.assign(halves.cut.begin(), halves.cut.end());
    std::optional<Finding> ended = generator_.load(halves.generator, encoding_, inputs_, stop);
    return ended ? ended : verifier_.load(halves.verifier, encoding_, cut_, stop);
  }

  // Drops stretches of the core while the verifier still refutes it with little search. Each
  // failure halves the stretch, so the calls stay few, and while it gains nothing it pauses.
  void shrink(std::vector<int>& core, const Stop& stop) {
    constexpr int kDecisions = 64;
    if (--rounds_to_skip_ >= 0) return;
    const std::size_t before = core.size();
    std::size_t stretch = std::min(2 * last_drop_, core.size());
    last_drop_ = 1;
    while (stretch > 0 && !stop()) {
      std::vector<int> fewer(core.begin(), core.end() - static_cast<std::ptrdiff_t>(stretch));
      if (verifier_.solve(fewer, kDecisions, stop) == PICOSAT_UNSATISFIABLE) {
        verifier_.keep_failed(fewer);
        core = std::move(fewer);
        last_drop_ = std::max(last_drop_, stretch);
        stretch = std::min(stretch, core.size());
      } else {
        std::rotate(core.begin(), core.begin() + std::ssize(fewer), core.end());
        stretch /= 2;
      }
    }
    constexpr int kLongestPause = 64;
    pause_ = core.size() < before ? 0 : std::min(2 * pause_ + 1, kLongestPause);
    rounds_to_skip_ = pause_;
  }

  std::shared_ptr<const Circuit> circuit_;
  std::vector<Var> inputs_;
  Encoding encoding_;
  int split_layer_;
  Random random_;
  bool loaded_ = false;
  Pico generator_, verifier_;
  std::vector<Var> cut_;
  std::size_t last_drop_ = 1;
  int pause_ = 0, rounds_to_skip_ = 0;
  Effort credit_ = 0;
};

}  // namespace

std::unique_ptr<Decider> counterexample_guided(std::shared_ptr<const Circuit> circuit,
                                               Encoding encoding, int split_layer,
                                               std::uint64_t seed) {
  return std::make_unique<Ceg>(std::move(circuit), encoding, split_layer, seed);
}

}  // namespace bnn::search
