#include "tests/support/random_assertion.hpp"

#include <random>

#include "formats/onnx/read_onnx.hpp"
#include "tests/support/random_network.hpp"

namespace bnn::test {
namespace {

constexpr int kAssertedOutputs = 3;

Assertion draw_assertion(std::mt19937& random, const Query& query, int depth) {
  const auto below = [&](int count) { return static_cast<int>(random() % count); };
  if (depth > 0 && below(4) > 0) {
    Assertion group{below(3) == 0 ? Assertion::Kind::Any : Assertion::Kind::All};
    for (int parts = 2 + below(2); parts > 0; --parts) {
      group.parts.push_back(draw_assertion(random, query, depth - 1));
    }
    return group;
  }
  const int sides = query.other ? 2 : 1;
  const Graph& graph = query.model->graph;
  Comparison comparison{.strict = below(2) == 0};
  if (below(3) == 0) {
    comparison.left = Operand{Operand::Kind::Input, below(sides), below(kAssertedInputs)};
    comparison.offset = 0.25 * below(13);
  } else {
    comparison.left = output(below(graph.output_count), below(sides));
    const bool is_squashed = graph.head != Head::Logits && graph.output_count > 1;
    if (is_squashed || below(2) == 0) {
      comparison.right =
          output(below(graph.output_count), is_squashed ? comparison.left->side : below(sides));
    }
    if (!is_squashed) comparison.offset = 0.5 * (below(7) - 3);
  }
  if (below(2) == 0) {
    std::swap(comparison.left, comparison.right);
    comparison.offset = -comparison.offset;
  }
  return comparing(comparison);
}

}  // namespace

Query real_query(Graph graph) {
  InputDomain domain{InputDomain::Kind::Floats};
  domain.ranges.assign(kAssertedInputs, {0, float_ordinal(3)});
  return {Property::Assertions, std::make_shared<Model>(lower(std::move(graph), domain))};
}

Graph drawn_graph(int seed, bool raw_inputs) {
  return parse_onnx(random_onnx(seed, {1, kAssertedInputs, {0, 3}, kAssertedOutputs, raw_inputs}));
}

Query random_asserted_query(int seed) {
  std::mt19937 random(seed);
  Query query = real_query(drawn_graph(seed));
  if (seed % 3 == 0) {
    query.other = query.model;
    query.assertions.spread = {0.5 * (seed % 5), 1.0 * (seed % 2)};
  }
  query.assertions.formula = draw_assertion(random, query, 2);
  return query;
}

}  // namespace bnn::test
