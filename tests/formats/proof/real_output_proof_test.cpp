// Proofs that compare outputs with real weights.
#include "tests/formats/proof/network_proofs.hpp"

namespace bnn::test {
namespace {

// One hidden layer on bits. The outputs' weights are real, or only their signs.
std::shared_ptr<const Model> real_output_model(int seed, float scale, bool has_sigmoid,
                                               bool has_signs = false) {
  constexpr int kBits = 4, kHidden = 20;
  std::mt19937 random(seed);
  const std::vector<float> first = drawn_signs(random, kHidden * kBits);
  std::vector<float> last = drawn_signs(random, 2 * kHidden);
  for (float& weight : last)
    weight *= scale * (has_signs ? 0.25F : 0.01F + static_cast<float>(random() % 9973) / 2e4F);
  OnnxChain chain({1, kBits});
  chain.with("Sub", 0.5F)
      .binarize()
      .dense(kHidden, first)
      .binarize()
      .dense(2, last, {0.3F, -scale});
  if (has_sigmoid) chain.then("Sigmoid");
  return std::make_shared<Model>(lower(chain.graph(), integer_domain(kBits, {0, 1})));
}

// The largest value that `measure` takes of two models' outputs, on any bits.
template <typename Measure>
double largest_of(const Model& first, const Model& second, Measure measure) {
  const auto outputs_at = [](const Model& model, const Point& point) {
    std::vector<double> outputs;
    for (const double logit : logits_at(model, point))
      outputs.push_back(model.graph.head == Head::Sigmoid ? 1 / (1 + std::exp(-logit)) : logit);
    return outputs;
  };
  double largest = -HUGE_VAL;
  Point point(first.graph.input_count);
  for (int bits = 0; bits < 1 << point.size(); ++bits) {
    for (std::size_t i = 0; i < point.size(); ++i) point[i] = bits >> i & 1;
    largest = std::max(largest, measure(outputs_at(first, point), outputs_at(second, point)));
  }
  return largest;
}

// Just inside the largest gap, the translation has a solution whatever the windows are. Past it by
// more than a run, there is a proof.
TEST(NetworkProofs, CompareRealOutputsRunByRun) {
  for (int seed = 0; seed < 5; ++seed) {
    SCOPED_TRACE(seed);
    const bool has_sigmoid = seed % 2 == 0, has_table = seed / 2 == 1, is_one_network = seed == 4;
    Query query{Property::Equivalence, real_output_model(seed, 1, has_sigmoid)};
    ASSERT_TRUE(query.model->network.scores[0].line);
    if (is_one_network) query.property = Property::Assertions;
    if (!is_one_network) query.other = real_output_model(seed, 2.7F, has_sigmoid, has_table);
    const double gap = largest_of(*query.model, model_of(query, 1), [&](auto one, auto two) {
      if (is_one_network) return one[0] - one[1];
      return std::max(std::fabs(one[0] - two[0]), std::fabs(one[1] - two[1]));
    });
    const auto ask_for = [&](double least) {
      if (!is_one_network) query.tolerance = least;
      if (is_one_network)
        query.assertions.formula =
            comparing({.left = output(0), .right = output(1), .offset = least});
    };

    ask_for(gap - 1e-6);
    LogitWindows windows = proof::windows_for_proof(query);
    ASSERT_FALSE(windows.empty());
    EXPECT_TRUE(has_plain_solution(query, windows));
    std::mt19937_64 random(seed);
    for (auto& [name, window] : windows) {
      window.low += static_cast<std::int64_t>(random() % (window.size() + 100));
      window.high = window.low + static_cast<std::int64_t>(random() % 100);
    }
    EXPECT_TRUE(has_plain_solution(query, windows));

    ask_for(gap + 0.03);
    EXPECT_TRUE(is_derived_directly(query));
    const std::string opb = opb_of(query);
    EXPECT_EQ(refusal([&] { check_texts(opb, refutation_of(query)); }), "accepted");
    if (!has_table) continue;
    const Circuit circuit = compile(query);
    EXPECT_EQ(refusal([&] {
                check_texts(opb, derivation_of(query, circuit, Encoding::Adder),
                            cnf_of(circuit, Encoding::Adder));
              }),
              "accepted");
    // A compiler that took the wider tolerance for this one would lose the witness.
    ask_for(gap - 1e-6);
    EXPECT_THAT(refusal([&] { derivation_of(query, circuit, Encoding::Auto); }),
                testing::HasSubstr("could not be derived"));
  }
}

}  // namespace
}  // namespace bnn::test
