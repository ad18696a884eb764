// A fault that makes a satisfiable query look refuted never gets a proof that checks.
#include "tests/formats/proof/network_proofs.hpp"

namespace bnn::test {
namespace {

// A query with a witness, and its circuit with a fault that loses every witness.
struct Planted {
  Query query;
  Circuit sound, faulty;
};

// Moves a bound by one, or drops an input, of each gate in turn.
std::optional<Circuit> with_fault(const Circuit& sound, bool drops_input) {
  for (std::size_t block = 0; block < sound.blocks.size(); ++block) {
    const Block& source = sound.blocks[block];
    for (std::size_t i = 0; i < (drops_input ? source.inputs.size() : 2 * source.gates.size());
         ++i) {
      Circuit faulty = sound;
      Block& changed = faulty.blocks[block];
      if (drops_input) changed.inputs[i].scale = 0;
      if (!drops_input) changed.gates[i / 2].bound += i % 2 == 0 ? 1 : -1;
      if (!has_model(faulty)) return faulty;
    }
  }
  return std::nullopt;
}

std::vector<Planted> planted_faults() {
  std::vector<Planted> all;
  for (int seed = 0; all.size() < 12; ++seed) {
    const Query query = random_query(seed, Property::Robustness);
    const Circuit sound = compile(query);
    if (brute_force(query).witnesses == 0) continue;
    if (const auto faulty = with_fault(sound, all.size() % 2 == 0))
      all.push_back({query, sound, *faulty});
  }
  return all;
}

// Takes every step on trust, as a prover with a fault of its own would.
std::string forged(const Planted& planted, const Circuit& defined, bool by_inputs) {
  return steps_of([&](auto& sink) {
    proof::Prover prover(planted.query, {}, sink);
    proof::DefinedCircuit circuit(prover, defined);
    refusal([&] { proof::link_circuit(prover, planted.query, circuit); });
    proof::TreeSteps steps(prover, circuit);
    for (const Lit lit : defined.requirements()) prover.rup({circuit.in_proof(lit)});
    if (by_inputs) {
      EXPECT_TRUE(proof::refute_by_inputs(planted.faulty, steps));
      return;
    }
    search::CutSearch engine(std::make_shared<const Circuit>(planted.faulty), {}, &steps);
    EXPECT_EQ(engine.advance(1000 * search::kMillisecond, 1).kind, search::Finding::Kind::Refuted);
  });
}

TEST(PlantedFaults, InTheCompilerOrEitherTree) {
  for (const Planted& planted : planted_faults()) {
    EXPECT_THAT(refusal([&] { derivation_of(planted.query, planted.faulty, Encoding::Auto); }),
                testing::HasSubstr("could not be derived"));
    for (const Circuit* defined : {&planted.faulty, &planted.sound}) {
      for (const bool by_inputs : {false, true}) {
        EXPECT_THAT(refusal([&] {
                      check_texts(opb_of(planted.query), forged(planted, *defined, by_inputs));
                    }),
                    testing::HasSubstr("does not hold"));
      }
    }
  }
}

TEST(PlantedFaults, InTheEncoder) {
  for (const Planted& planted : planted_faults()) {
    for (const Encoding encoding : {Encoding::Auto, Encoding::Adder}) {
      const std::string steps = derivation_of(planted.query, planted.sound, encoding);
      const std::string cnf = cnf_of(planted.faulty, encoding);
      EXPECT_THAT(refusal([&] { check_texts(opb_of(planted.query), steps, cnf); }),
                  testing::HasSubstr("does not derive this clause"));
    }
  }
}

// Enumeration writes its own LRAT, and with no room for that, the embedded solver does. These two
// and CEG also just give their word, which the cut engine must then prove.
TEST(PlantedFaults, InTheOtherEngines) {
  for (const Planted& planted : planted_faults()) {
    for (const std::int64_t megabytes : {100, 0}) {
      StringSink lrat;
      const std::string cnf = cnf_of(planted.sound);
      EXPECT_NE(refusal([&] {
                  write_proof(planted.faulty, {.most_megabytes = megabytes}, lrat);
                  Scanner formula = Scanner::of_bytes("cnf", cnf);
                  Scanner proof = Scanner::of_bytes("lrat", lrat.text);
                  check_proof(formula, proof);
                }),
                "accepted");
    }
    EXPECT_THAT(refusal([&] { refutation_of(planted.query); }),
                testing::HasSubstr("has a witness"));
  }
}

}  // namespace
}  // namespace bnn::test
