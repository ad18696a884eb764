#include <gmock/gmock.h>

#include <random>
#include <set>
#include <sstream>

#include "formats/onnx/read_onnx.hpp"
#include "tests/support/fixtures.hpp"

namespace bnn::test {
namespace {

struct PlainFormula {
  int variables = 0;
  std::vector<std::vector<int>> clauses;

  std::string text() const {
    std::string text =
        "p cnf " + std::to_string(variables) + " " + std::to_string(clauses.size()) + "\n";
    for (const auto& clause : clauses) {
      for (const int literal : clause) text += std::to_string(literal) + " ";
      text += "0\n";
    }
    return text;
  }

  bool holds(const Point& bits) const {
    return std::all_of(clauses.begin(), clauses.end(), [&](const std::vector<int>& clause) {
      return std::any_of(clause.begin(), clause.end(), [&](int literal) {
        return (bits[std::abs(literal) - 1] == 1) == (literal > 0);
      });
    });
  }

  int count_models() const {
    int count = 0;
    for (int pattern = 0; pattern < 1 << variables; ++pattern) {
      Point bits(variables);
      for (int i = 0; i < variables; ++i) bits[i] = pattern >> i & 1;
      count += holds(bits) ? 1 : 0;
    }
    return count;
  }
};

std::vector<int> draw_clause(std::mt19937& random, int variables, int length) {
  std::vector<int> clause(length);
  for (int& literal : clause)
    literal = static_cast<int>(1 + random() % variables) * (random() % 2 == 0 ? 1 : -1);
  return clause;
}

class Cnf2bnn : public WithFixtures {
 protected:
  // Counts by PicoSAT's list of all models, projected on the counting formula's own variables.
  int count_through_network(const PlainFormula& formula) {
    scratch.write("in.cnf", formula.text());
    std::istringstream shown(
        expect_status(0,
                      "cnf2bnn in.cnf -o net.onnx && bnn2cnf net.onnx --property inversion "
                      "--target 1 --range 0:1 "
                      "--count -o out.cnf && sed -n 's/^c p show//p' out.cnf"));
    const std::set<int> projection{std::istream_iterator<int>(shown), {}};
    std::istringstream listed(run("picosat --all out.cnf | sed -n 's/^v//p'").out);
    std::set<std::vector<int>> models;
    std::vector<int> model;
    for (int literal = 0; listed >> literal;) {
      if (literal == 0) {
        models.insert(std::exchange(model, {}));
      } else if (projection.contains(std::abs(literal))) {
        model.push_back(literal);
      }
    }
    return models.size();
  }
};

TEST_F(Cnf2bnn, TheRoundTripKeepsSatisfiabilityAndTheCount) {
  std::vector<PlainFormula> formulas = {{0, {}},         {0, {{}}},         {3, {}},
                                        {2, {{1}, {}}},  {4, {{1, 1, -2}}}, {2, {{1, -1}}},
                                        {1, {{1}, {-1}}}};
  std::mt19937 random(1);
  while (formulas.size() < 30) {
    PlainFormula& formula = formulas.emplace_back(PlainFormula{static_cast<int>(2 + random() % 6)});
    formula.clauses.resize(random() % 16);
    for (auto& clause : formula.clauses)
      clause = draw_clause(random, formula.variables, 1 + random() % 4);
  }
  for (const PlainFormula& formula : formulas) {
    SCOPED_TRACE(formula.text());
    EXPECT_EQ(count_through_network(formula), formula.count_models());
    expect_status(formula.count_models() > 0 ? 10 : 20,
                  "bnn2cnf net.onnx --property inversion --target 1 --range 0:1 | picosat");
  }
}

TEST_F(Cnf2bnn, ModelsTooRareToSampleAreCountedExactly) {
  std::mt19937 random(3);
  PlainFormula core{8};
  while (core.clauses.size() < 10) core.clauses.push_back(draw_clause(random, core.variables, 3));
  PlainFormula formula{100, core.clauses};
  for (int variable = core.variables + 1; variable <= formula.variables; ++variable)
    formula.clauses.push_back({variable % 3 == 0 ? variable : -variable});
  scratch.write("in.cnf", formula.text());
  const std::string answer =
      expect_status(10,
                    "cnf2bnn in.cnf -o net.onnx && bnnsolve net.onnx --property inversion --target "
                    "1 --range 0:1 --count --json");
  EXPECT_NE(answer.find("\"count\":\"" + std::to_string(core.count_models()) + "\""),
            std::string::npos)
      << answer;
  EXPECT_NE(answer.find("\"exact\":true"), std::string::npos);
}

TEST_F(Cnf2bnn, ALargeFormulaGivesASparseNetworkWithTheSameModels) {
  std::mt19937 random(2);
  PlainFormula formula{3000};
  Point bits(formula.variables);
  for (InputValue& bit : bits) bit = random() % 2;
  while (formula.clauses.size() < 4000) {
    const PlainFormula one{0, {draw_clause(random, formula.variables, 1 + random() % 6)}};
    if (one.holds(bits)) formula.clauses.push_back(one.clauses[0]);
  }
  scratch.write("in.cnf", formula.text());
  expect_status(0, "cnf2bnn in.cnf -o net.onnx");
  EXPECT_LT(scratch.read("net.onnx").size(), 300'000);
  const Model model =
      lower(read_onnx(scratch / "net.onnx").graph, integer_domain(formula.variables, {0, 1}));
  std::set<bool> seen;
  for (int flipped = 0; flipped < 60; ++flipped) {
    Point point = bits;
    point[flipped] ^= 1;
    EXPECT_EQ(evaluate_logits(model.network, point)[0] > 0, formula.holds(point));
    seen.insert(formula.holds(point));
  }
  EXPECT_EQ(seen.size(), 2);
}

TEST_F(Cnf2bnn, OnnxsOwnToolsAcceptTheNetworks) {
  if (!can_run("oracle-python")) return;
  scratch.write("dense.cnf", PlainFormula{4, {{1, -2}, {2, 3}}}.text());
  scratch.write("sparse.cnf",
                PlainFormula{3000, std::vector<std::vector<int>>(2000, {1, -2, 9})}.text());
  expect_status(0, R"sh(for name in dense sparse; do
    cnf2bnn $name.cnf -o $name.onnx &&
    oracle-python -c "import onnx; onnx.checker.check_model('$name.onnx', full_check=True)" || exit
  done; oracle-python "$SOURCE"/tests/compare_onnxruntime.py {dense,sparse}.onnx --range 0:1 --points 30)sh");
}

TEST_F(Cnf2bnn, RefusesBadInputAndWritesNothing) {
  scratch.write("short.cnf", "p cnf 2 2\n1 2 0\n");
  scratch.write("huge.cnf", "p cnf 1000000000 1\n1 0\n");
  expect_refusal("cnf2bnn short.cnf -o out.onnx", "short.cnf");
  expect_refusal("cnf2bnn huge.cnf -o out.onnx", "the limit is");
  expect_refusal("cnf2bnn short.cnf", "-o is missing");
  expect_refusal("cnf2bnn short.cnf -o short.cnf", "short.cnf");
  EXPECT_FALSE(scratch.has("out.onnx"));
}

}  // namespace
}  // namespace bnn::test
