// bnn2cnf as users run it: its files, its refusals, and the real networks.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <iterator>
#include <set>
#include <sstream>

#include "tests/support/environment.hpp"

namespace bnn::test {
namespace {

using testing::HasSubstr;

class Bnn2cnf : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(scratch_.run("cp \"$SOURCE\"/examples/*.* .").status, 0); }

  void expect_refusal(const std::string& command, const std::string& cause) {
    const Outcome outcome = scratch_.run(command);
    EXPECT_EQ(outcome.status, 1) << command;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(std::count(outcome.err.begin(), outcome.err.end(), '\n'), 1) << outcome.err;
    EXPECT_EQ(outcome.out, "");
  }

  Scratch scratch_;
};

// The competition's rules: exact counts, one clause a line, no variable twice in a clause.
void expect_legal_dimacs(const std::string& text) {
  std::istringstream lines(text);
  std::string line;
  std::getline(lines, line);
  long variables = 0, clauses = 0;
  std::istringstream(line.substr(6)) >> variables >> clauses;
  ASSERT_EQ(line, fmt::format("p cnf {} {}", variables, clauses));
  for (; std::getline(lines, line); --clauses) {
    std::istringstream words(line);
    std::set<long> seen;
    for (long lit = 0; words >> lit && lit != 0;) {
      ASSERT_TRUE(std::abs(lit) <= variables && seen.insert(std::abs(lit)).second) << line;
    }
    ASSERT_TRUE(!seen.empty() && words.eof() && line.ends_with(" 0")) << line;
  }
  EXPECT_EQ(clauses, 0);
}

TEST_F(Bnn2cnf, WritesLegalDimacsInEveryEncoding) {
  for (const char* encoding : {"auto", "adder", "sequential", "totalizer", "sorter"}) {
    const Outcome outcome = scratch_.run(fmt::format(
        "bnn2cnf fashion.onnx --image witness.png --mask 400-403 --encoding {}", encoding));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    expect_legal_dimacs(outcome.out);
  }
}

TEST_F(Bnn2cnf, AConstantQueryIsStillAFormula) {
  std::multiset<int> verdicts;
  for (const int label : {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}) {
    const Outcome outcome = scratch_.run(
        fmt::format("bnn2cnf fashion.onnx --image robust.png --epsilon 0 --label {} -o q.cnf && "
                    "picosat q.cnf | cnf2witness q.cnf.json",
                    label));
    verdicts.insert(outcome.status);
    expect_legal_dimacs(scratch_.read("q.cnf"));
  }
  EXPECT_EQ(verdicts.count(10), 9);
  EXPECT_EQ(verdicts.count(20), 1);
}

TEST_F(Bnn2cnf, TheUnfoldedFormulaKeepsEveryPixel) {
  const Outcome outcome = scratch_.run(
      "bnn2cnf fashion.onnx --image robust.png --epsilon 0 --no-simplify -o q.cnf && "
      "picosat q.cnf | cnf2witness q.cnf.json");
  EXPECT_EQ(outcome.status, 20) << outcome.err;
  EXPECT_GT(std::filesystem::file_size(scratch_ / "q.cnf"), 5'000'000);
}

TEST_F(Bnn2cnf, SameBytesFromAnyFolderAndThroughAnyCompression) {
  const Outcome outcome = scratch_.run(R"(set -e
    bnn2cnf fashion.onnx robust.toml --map q.json >q.cnf
    mkdir far; cp fashion.onnx robust.* far; (cd far; bnn2cnf "$PWD/fashion.onnx" robust.toml --map q.json >q.cnf)
    cmp q.cnf far/q.cnf; cmp q.json far/q.json
    for pair in gz:gzip xz:xz zst:zstd; do
      bnn2cnf fashion.onnx robust.toml -o q.cnf.${pair%:*}
      ${pair#*:} -dc q.cnf.${pair%:*} | cmp - q.cnf
    done
    grep -q $(sha256sum q.cnf | cut -c1-64) q.json)");
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

TEST_F(Bnn2cnf, AFailureHarmsNoEarlierFile) {
  scratch_.write("q.cnf", "earlier");
  scratch_.write("q.cnf.json", "earlier");
  const std::string compile = "bnn2cnf fashion.onnx witness.toml ";
  expect_refusal(compile + "-o q.cnf --max-clauses 1000", "about");
  expect_refusal(compile + "-o q.cnf --map /dev/full", "No space");
  expect_refusal(compile + "--map q.cnf.json >/dev/full", "No space");
  expect_refusal(compile + "-o q.cnf --minimize", "wcnf");
  expect_refusal(compile + "-o q.cnf --encoding addder", "sequential");
  expect_refusal(compile + "-o q.cnf --shard 1/2", "icnf");
  expect_refusal(compile + "-o q.opb --count", "cannot state a count");
  expect_refusal(compile + "-o fashion.onnx", "fashion.onnx");
  EXPECT_EQ(scratch_.read("q.cnf"), "earlier");
  EXPECT_EQ(scratch_.read("q.cnf.json"), "earlier");
  EXPECT_FALSE(scratch_.has("q.opb"));
}

TEST_F(Bnn2cnf, AClosedPipeEndsQuietly) {
  const Outcome outcome =
      scratch_.run("bnn2cnf fashion.onnx witness.toml --map q.json | head -c 5");
  EXPECT_EQ(outcome.out, "p cnf");
  EXPECT_EQ(outcome.err, "");
}

TEST_F(Bnn2cnf, ShardsOfCubesCoverThemAllAndProveNothingAlone) {
  const Outcome outcome = scratch_.run(R"(set -e
    cubes() { bnn2cnf fashion.onnx robust.toml --format icnf --cube-variables 2 "$@"; }
    cubes | grep '^a' | sort >all
    for shard in 1 2 3; do cubes --shard $shard/3 | grep '^a'; done | sort | cmp - all
    wc -l <all
    cubes --shard 1/3 -o q.icnf
    cadical q.icnf | cnf2witness q.icnf.json)");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, testing::AllOf(testing::StartsWith("4\n"), HasSubstr("shard 1/3")));
}

class RealNetworks : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(corpus_folder())) GTEST_SKIP() << "no corpus";
  }
  Scratch scratch_;
};

TEST_F(RealNetworks, TheMainJob) {
  const Outcome outcome = scratch_.run(R"(
    bnn2cnf $CORPUS/aaai18/mnist.onnx --image $CORPUS/aaai18/images/mnist_7_label9.png \
      --epsilon 1 --map q.json | tee q.cnf | cadical | cnf2witness q.json -o adv.png --figure f.png)");
  EXPECT_EQ(outcome.status, 10) << outcome.err;
  EXPECT_TRUE(scratch_.has("adv.png") && scratch_.has("f.png"));
  EXPECT_LE(std::stol(scratch_.run("head -1 q.cnf | cut -d' ' -f4").out), 530'000);
}

TEST_F(RealNetworks, SpellingsOfOneNetworkCancel) {
  for (const char* other : {"finn_tfc_streamlined.onnx", "finn_tfc_xnor.onnx",
                            "finn_tfc_tidy.onnx --other-divide 255"}) {
    const Outcome outcome = scratch_.run(fmt::format(
        "bnn2cnf $CORPUS/qonnx/finn_tfc_topk.onnx --property equivalence --other $CORPUS/qonnx/{} "
        "--knife-edge sums -o q.cnf && cadical q.cnf | cnf2witness q.cnf.json",
        other));
    EXPECT_EQ(outcome.status, 20) << outcome.err;
    EXPECT_LT(scratch_.read("q.cnf").size(), 100);
  }
}

// Tries every assignment of a counting formula's 16 shown variables, 64 at a time. Unit propagation
// must settle all other variables, so an assignment without a conflict is exactly one model.
int projected_models(const std::string& text) {
  const std::string start = "c t pmc\nc p show 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 0\np cnf ";
  EXPECT_TRUE(text.starts_with(start));
  std::istringstream words(text.substr(start.size()));
  int variables = 0, clauses = 0, models = 0;
  words >> variables >> clauses;
  const std::vector<int> lits{std::istream_iterator<int>(words), {}};
  for (int batch = 0; batch < 1 << 10; ++batch) {
    std::vector<std::uint64_t> storage(2 * variables + 1);
    std::uint64_t* holds = &storage[variables];
    for (int lane = 0; lane < 64; ++lane) {
      for (int var = 1; var <= 16; ++var) {
        holds[((batch << 6 | lane) >> (var - 1) & 1) != 0 ? var : -var] |= 1ULL << lane;
      }
    }
    for (const int *lit = lits.data(), *end = lit + lits.size(); lit != end; ++lit) {
      const int first = *lit;
      std::uint64_t forced = ~0ULL;
      while (*++lit != 0) forced &= holds[-*lit];
      holds[first] |= forced;
    }
    std::uint64_t settled = ~0ULL;
    for (int var = 1; var <= variables; ++var) settled &= holds[var] ^ holds[-var];
    models += std::popcount(settled);
  }
  return models;
}

TEST_F(RealNetworks, CountsComeOutOfTheCountingFormula) {
  for (const auto& [options, count] :
       {std::pair("inversion --target 1", 783), std::pair("inversion --target 7", 407),
        std::pair("equivalence --other npaq_16_64_32_20.onnx", 58901)}) {
    const Outcome outcome = scratch_.run(fmt::format(
        "cd $CORPUS/npaq && bnn2cnf npaq_16_48_32.onnx --range 0:1 --count --property {}",
        options));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(projected_models(outcome.out), count);
  }
}

}  // namespace
}  // namespace bnn::test
