// Counterexample-guided search (Narodytska et al., AAAI 2018). The circuit is cut after a layer.
// The generator, with the inputs and the first layers, proposes values for the signals on the cut.
// The verifier, with the rest and the goal, takes them as assumptions. When it refutes them, its
// failed assumptions are a Craig interpolant, and their negation goes to the generator as a clause.
#include <algorithm>
#include <set>

#include "lib/base/control.hpp"
#include "lib/base/random.hpp"
#include "lib/circuit/layers.hpp"
#include "lib/search/cdcl/load.hpp"
#include "lib/search/engines.hpp"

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
  const Depths depths(circuit);
  for (const Block& block : circuit.blocks) {
    const int depth = depths.of(block).sums;
    (depth <= layer ? halves.generator : halves.verifier).blocks.push_back(block);
    for (const BlockInput& input : block.inputs) {
      const Var var = input.lit.var();
      if (depth > layer && depths.of(var).sums <= layer) halves.cut.insert(var);
    }
  }
  for (const Lit lit : circuit.requirements()) {
    const bool early = depths.of(lit.var()).sums <= layer;
    (early ? halves.generator : halves.verifier).constraints.push_back(lit);
  }
  return halves;
}

class Ceg : public Decider {
 public:
  Ceg(std::shared_ptr<const Circuit> circuit, Encoding encoding, int split_layer,
      std::uint64_t seed)
      : circuit_(std::move(circuit)),
        inputs_(circuit_->legend.free_variables()),
        encoding_(encoding),
        split_layer_(split_layer),
        random_(seed, 0) {}

  Finding advance(Effort effort, int /*threads*/) override {
    if (!generator_) {
      if (std::optional<Finding> ended = load()) return *ended;
    }
    const Effort per_round = 50'000 + 2'000 * weight_count(*circuit_);
    for (credit_ += effort; credit_ > 0 && !stopped(); credit_ -= per_round) {
      // Left to its saved phases, the generator would never leave one corner of the region.
      for (const Var var : inputs_) generator_->set_phase(Lit(var) ^ random_.chance(0.5));
      const sat::Status proposal = generator_->solve({}, sat::kNoLimit);
      if (proposal == sat::Status::Unsat) return {Finding::Kind::Refuted, "ceg"};
      if (proposal == sat::Status::Unknown) break;
      std::vector<Lit> core;
      for (const Var var : cut_) core.push_back(Lit(var) ^ !generator_->holds(Lit(var)));
      const sat::Status verdict = verify(core, sat::kNoLimit);
      if (verdict == sat::Status::Sat)
        return Finding::found("ceg", circuit_, generator_->model(circuit_->legend));
      if (verdict == sat::Status::Unknown) break;
      shrink(core);
      for (Lit& lit : core) lit = ~lit;
      generator_->add(core);
    }
    return {.source = "ceg"};
  }

 private:
  std::optional<Finding> load() {
    const Halves halves = cut_after(*circuit_, split_layer_);
    cut_.assign(halves.cut.begin(), halves.cut.end());
    generator_ = sat::picosat(circuit_->variable_count, inputs_);
    verifier_ = sat::picosat(circuit_->variable_count, cut_);
    const std::optional<Finding> refusal = load_clauses(*generator_, halves.generator, encoding_);
    return refusal ? refusal : load_clauses(*verifier_, halves.verifier, encoding_);
  }

  // A refutation leaves only the assumptions that it used.
  sat::Status verify(std::vector<Lit>& core, int decisions) {
    const sat::Status status = verifier_->solve(core, decisions);
    if (status == sat::Status::Unsat)
      std::erase_if(core, [&](Lit lit) { return !verifier_->failed(lit); });
    return status;
  }

  // Drops stretches of the core while the verifier still refutes it with little search. Each
  // failure halves the stretch, so the calls stay few, and while it gains nothing it pauses.
  void shrink(std::vector<Lit>& core) {
    constexpr int kDecisions = 64;
    if (--rounds_to_skip_ >= 0) return;
    const std::size_t before = core.size();
    std::size_t stretch = std::min(2 * last_drop_, core.size());
    last_drop_ = 1;
    while (stretch > 0 && !stopped()) {
      std::vector<Lit> fewer(core.begin(), core.end() - static_cast<std::ptrdiff_t>(stretch));
      if (verify(fewer, kDecisions) == sat::Status::Unsat) {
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
  std::unique_ptr<sat::Solver> generator_, verifier_;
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
