// Proofs for queries whose weights may flip.
#include "tests/formats/proof/network_proofs.hpp"

namespace bnn::test {
namespace {

// Every neuron is far from its step, and the first class far ahead.
Query flips_in_rows(int rows, int columns, int most_flips) {
  std::vector<float> last(2 * static_cast<std::size_t>(rows), 1);
  std::fill(last.begin() + rows, last.end(), -1);
  const Graph graph =
      OnnxChain({1, columns})
          .with("Sub", 0.5F)
          .binarize()
          .dense(rows, std::vector<float>(static_cast<std::size_t>(rows) * columns, 1))
          .binarize()
          .dense(2, last)
          .graph();
  Query query{Property::Robustness,
              std::make_shared<Model>(lower(graph, integer_domain(columns, {0, 1}),
                                            KnifeEdges::Sums, Signs::Flipping))};
  query.images = {Point(columns, 1)};
  query.labels = {ClassIndex{0}};
  query.budget = 0;
  query.limits.weight_flips = most_flips;
  return query;
}

// Counts the terms that the steps add up, which is what checking them costs.
std::int64_t terms_added_for(const Query& query) {
  struct Counter final : proof::ProofSink {
    void start(const pb::Outline& /*formula*/) override {}
    void name(Var /*variable*/, std::int32_t /*number*/) override {}
    void rup(const pb::Inequality& lemma) override { checker.rup(lemma); }
    void red(const pb::Inequality& lemma, pb::Literal witness) override {
      checker.red(lemma, witness);
    }
    void pol(std::span<const pb::Operation> operations) override {
      for (const auto& [kind, number] : operations)
        terms += kind == pb::Operation::Kind::Push ? std::ssize(checker.at(number).terms) : 1;
      checker.pol(operations);
    }
    void erase(std::span<const pb::Id> ids) override { checker.erase(ids); }
    void contradiction(pb::Id id) override { checker.contradiction(id); }

    pb::Checker checker;
    std::int64_t terms = 0;
  } counter;
  pb::translate(query, {}, counter.checker);
  EXPECT_TRUE(proof::write_cut_proof(query, {}, counter, {}));
  EXPECT_TRUE(counter.checker.refuted());
  return counter.terms;
}

TEST(NetworkProofs, OfFlipsGrowWithTheWeights) {
  for (const int most_flips : {1, 2}) {
    EXPECT_LT(terms_added_for(flips_in_rows(400, 9, most_flips)),
              6 * terms_added_for(flips_in_rows(100, 9, most_flips)));
  }
}

// A compiler that allowed too few flips would lose the witnesses.
TEST(NetworkProofs, OfFlipsHoldOnlyUpToTheLimit) {
  for (const int needed : {2, 3}) {
    const Query safe = flips_in_rows(needed, 9, needed - 1),
                unsafe = flips_in_rows(needed, 9, needed + 1);
    ASSERT_EQ(brute_force(safe).witnesses, 0);
    const std::string opb = opb_of(safe), steps = refutation_of(safe);
    EXPECT_EQ(refusal([&] { check_texts(opb, steps); }), "accepted");
    EXPECT_TRUE(has_plain_solution(unsafe));
    EXPECT_THAT(refusal([&] { check_texts(opb_of(unsafe), steps); }),
                testing::HasSubstr("does not hold"));
    EXPECT_THAT(refusal([&] { derivation_of(unsafe, compile(safe), Encoding::Auto); }),
                testing::HasSubstr("could not be derived"));
  }
}

TEST(NetworkProofs, VeriPbAgreesOnFlips) {
  if (!can_run("veripb")) return;
  const Scratch scratch;
  for (int seed = 0, tried = 0; tried < 8; ++seed) {
    const Query query = random_query(seed, {Property::Robustness, Question::Twist::WeightFlips});
    if (has_model(compile(query))) continue;
    ++tried;
    scratch.write("network.opb", opb_of(query));
    scratch.write("proof.pbp", refutation_of(query));
    EXPECT_EQ(scratch.run("veripb --requireUnsat network.opb proof.pbp").status, 0) << seed;
  }
}

}  // namespace
}  // namespace bnn::test
