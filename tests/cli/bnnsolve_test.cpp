#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "formats/stream/text.hpp"
#include "tests/support/environment.hpp"

namespace bnn::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

// cnf2bnn's network has class 1 on a formula's models, so every answer is known beforehand.
class Bnnsolve : public testing::Test {
 protected:
  void SetUp() override {
    // Exactly the 5 points x1 x2 x3 x4 = 0011, 1100, 1101, 1110 and 1111.
    scratch.write("f.cnf", "p cnf 4 4\n1 -2 0\n-1 2 0\n1 3 0\n1 4 0\n");
    scratch.write("points.csv", "0,0,0,0\n1,1,1,1\n1,0,0,0\n0,0,1,1\n1,1,0,0\n");
    ASSERT_EQ(scratch.run("cnf2bnn f.cnf -o f.onnx").status, 0);
  }

  Outcome solve(const std::string& options) const {
    return scratch.run("bnnsolve f.onnx --range 0:1 " + options);
  }

  // 12 pigeons in 11 holes: 132 inputs, no witness, and out of every engine's reach.
  void write_pigeons() const {
    std::vector<std::string> clauses;
    for (int pigeon = 0; pigeon < 12; ++pigeon) {
      std::string somewhere;
      for (int place = 11 * pigeon + 1; place <= 11 * pigeon + 11; ++place) {
        somewhere += std::to_string(place) + " ";
        for (int other = place - 11; other > 0; other -= 11) {
          clauses.push_back(std::to_string(-place) + " " + std::to_string(-other) + " 0");
        }
      }
      clauses.push_back(somewhere + "0");
    }
    scratch.write(
        "f.cnf", "p cnf 132 " + std::to_string(clauses.size()) + "\n" + join(clauses, "\n") + "\n");
    ASSERT_EQ(scratch.run("cnf2bnn f.cnf -o f.onnx").status, 0);
  }

  std::string vnnlib(const std::string& assertions) const {
    std::string text = "(declare-const Y_0 Real)\n";
    for (int index = 0; index < 4; ++index) {
      text += fmt::format(
          "(declare-const X_{0} Real)\n(assert (>= X_{0} 0))\n(assert (<= X_{0} 1))\n", index);
    }
    return text + assertions;
  }

  Scratch scratch;
  const std::string zeros = "--image points.csv --index 0 --norm 0 ";
  const std::string models = "--property inversion --target 1 ";
};

TEST_F(Bnnsolve, ExitsAsSolversDo) {
  for (const std::string engine : {"auto", "enumerate", "sat", "ceg"}) {
    const std::string query = zeros + "--engine " + engine;
    EXPECT_EQ(solve(query + " --epsilon 1").status, 20) << engine;
    EXPECT_EQ(solve(query + " --epsilon 2").status, 10) << engine;
    const Outcome nearest = solve(query + " --minimize --json");
    EXPECT_EQ(nearest.status, 30) << engine;
    EXPECT_THAT(nearest.out, HasSubstr("\"cost\":2"));
    EXPECT_THAT(nearest.err, HasSubstr("bounds: 2 <= cost <= 2\n"));
  }
  EXPECT_EQ(solve(zeros + "--epsilon 1 --engine search").status, 0);
}

TEST_F(Bnnsolve, WritesAWitnessThatTheNetworkConfirms) {
  ASSERT_EQ(solve(zeros + "--epsilon 2 -o w.npy --figure w.png").status, 10);
  EXPECT_EQ(scratch.run("bnninfo f.onnx --range 0:1 --image w.npy --predict").out, "0,1\n");
  EXPECT_TRUE(scratch.has("w.png"));
}

TEST_F(Bnnsolve, CountsAndNeverCallsAnEstimateExact) {
  EXPECT_THAT(solve(models + "--count --json").out, HasSubstr("\"count\":\"5\",\"exact\":true"));
  EXPECT_THAT(solve(models + "--count --engine search").out,
              ContainsRegex("about 5 of 16 .*within 10% with probability at least 0.95"));
}

TEST_F(Bnnsolve, ListsWitnessesApart) {
  const Outcome all = solve(models + "--enumerate 9 --json -o 'w{}.npy'");
  EXPECT_EQ(all.status, 10);
  EXPECT_EQ(std::count(all.out.begin(), all.out.end(), '\n'), 5);
  EXPECT_THAT(all.err, HasSubstr("found 5 of 9"));
  EXPECT_EQ(scratch.run("sha256sum w?.npy | cut -c-64 | sort -u | wc -l").out, "5\n");
  EXPECT_THAT(solve(models + "--norm 0 --enumerate 9 --distance 5").err, HasSubstr("found 1 of 9"));
}

TEST_F(Bnnsolve, RunsADataSetInShardsThatMerge) {
  scratch.write("labels.csv", "0\n1\n0\n1\n0\n");
  const std::string query = "--image points.csv --labels labels.csv --norm 0 --epsilon 1 ";
  const Outcome whole = solve(query + "-o 'w{}.npy'");
  EXPECT_EQ(whole.status, 0);
  EXPECT_THAT(whole.out, ContainsRegex("^index,label,prediction,verdict,.*\n0,0,0,unsat,.*\n1,1,1,"
                                       "sat,.*\n4,0,1,sat,"));
  EXPECT_THAT(whole.err, ContainsRegex("clean accuracy: +80.00%.*certified accuracy: +20.00%.*"
                                       "undecided: +0.00%"));
  EXPECT_TRUE(scratch.has("w4.npy") && !scratch.has("w0.npy"));
  for (const std::string shard : {"1", "2", "3"}) {
    scratch.write("part" + shard,
                  solve(fmt::format("{}--threads 1 --shard {}/3", query, shard)).out);
  }
  scratch.write("whole", whole.out);
  const std::string untimed = " | sed 's/,[^,]*$//'";
  EXPECT_EQ(scratch.run("(head -n 1 part1; tail -qn +2 part? | sort -n)" + untimed).out,
            scratch.run("cat whole" + untimed).out);
  EXPECT_THAT(solve(query + "--json").out, StartsWith("{\"version\":2,\"index\":0,"));
}

TEST_F(Bnnsolve, RunsAnotherSolverAndTrustsNoModel) {
  const Outcome refuted = solve(zeros + "--epsilon 1 --solver picosat --json");
  EXPECT_EQ(refuted.status, 20);
  EXPECT_THAT(refuted.out, HasSubstr("\"checked\":false"));
  EXPECT_EQ(solve(zeros + "--minimize --solver 'cadical -q < {}'").status, 30);
  for (const std::string command :
       {"no-such-solver", "true", "echo s SATISFIABLE #", "echo s SATISFIABLE; echo v -1 0 #"}) {
    const Outcome outcome = solve(zeros + "--epsilon 2 --solver '" + command + "'");
    EXPECT_EQ(outcome.status, 1) << command;
    EXPECT_THAT(outcome.err, HasSubstr("the solver")) << command;
  }
}

TEST_F(Bnnsolve, TimeLimitsAndInterruptsEndWithUnknown) {
  write_pigeons();
  for (const std::string how : {"--engine auto", "--engine search", "--engine enumerate", "--count",
                                "--engine sat", "--engine ceg", "--solver 'sleep 100 #'"}) {
    const Outcome outcome = solve(models + "--time-limit 0.15 " + how);
    EXPECT_EQ(outcome.status, 0) << how;
    EXPECT_THAT(outcome.out, ContainsRegex("unknown.*time limit reached")) << how;
  }
  // The solver interrupts its own caller, which has by then finished the first image.
  scratch.write("f.cnf", "p cnf 4 1\n1 2 3 4 0\n");
  scratch.write("once.sh",
                "test -e seen && kill -INT $(cat pid) && sleep 100\n: >seen; picosat $1");
  const Outcome cut = scratch.run(
      "cnf2bnn f.cnf -o f.onnx; sh -c 'echo $$ >pid; exec bnnsolve f.onnx --range 0:1 --image "
      "points.csv --epsilon 1 --threads 1 --solver \"sh once.sh\"'");
  EXPECT_THAT(cut.out, ContainsRegex("\n0,0,0,sat,.*\n1,1,1,unknown,.*interrupted"));
  EXPECT_THAT(cut.err, ContainsRegex("not started: +3"));
}

TEST_F(Bnnsolve, FollowsTheCompetitionsProtocol) {
  const auto result_for = [&](const std::string& assertions) {
    scratch.write("q.vnnlib", vnnlib(assertions));
    const Outcome outcome = scratch.run(
        "export BNNSOLVE=bnnsolve; \"$SOURCE\"/vnncomp/prepare_instance.sh v1 c f.onnx q.vnnlib && "
        "\"$SOURCE\"/vnncomp/run_instance.sh v1 c f.onnx q.vnnlib result 480.0");
    EXPECT_EQ(outcome.status, 0);
    return scratch.read("result");
  };
  const std::string fires = "(assert (>= Y_0 0.5))\n(assert (<= X_0 0.25))\n";
  EXPECT_THAT(
      result_for(fires),
      ContainsRegex("^sat\n\\(\\(X_0 0[.0-9]*\\)\n.*\\(X_3 [.0-9]+\\)\n \\(Y_0 1\\)\\)\n$"));
  EXPECT_EQ(result_for(fires + "(assert (<= X_3 0.25))"), "unsat\n");
  EXPECT_EQ(result_for("(assert"), "error\n");
  scratch.write("q.vnnlib", vnnlib(fires));
  scratch.run("bnnsolve f.onnx q.vnnlib --result result --time-limit 1e-9");
  EXPECT_EQ(scratch.read("result"), "timeout\n");
}

TEST_F(Bnnsolve, RefusesWhatItWouldIgnore) {
  const std::string one = zeros + "--epsilon 1 ";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {one + "--engine fast", "--engine"},
      {one + "--engine search --solver picosat", "--solver"},
      {one + "--split 2", "--split"},
      {one + "--threads 0", "--threads"},
      {one + "--time-limit 0", "--time-limit"},
      {one + "--distance 2", "--distance"},
      {one + "--count-error 0.2", "--count-error"},
      {one + "--count --engine sat", "do not count"},
      {one + "--count -o w.npy", "--witness"},
      {one + "--minimize --salient-first 0.5", "salient"},
      {one + "--result r", "VNN-LIB"},
      {one + "--enumerate 2 -o w.npy", "{}"},
      {one + "-o f.onnx", "f.onnx"},
      {models + "--shard 1/2", "--shard"},
      {"--image points.csv --epsilon 1 -o w.npy", "{}"}};
  for (const auto& [options, cause] : cases) {
    const Outcome outcome = solve(options);
    EXPECT_EQ(outcome.status, 1) << options;
    EXPECT_EQ(outcome.out, "") << options;
    EXPECT_THAT(outcome.err, HasSubstr(cause)) << options;
    EXPECT_THAT(outcome.err, Not(ContainsRegex("\n."))) << options;
  }
}

TEST(BnnsolveOnTheCorpus, GivesTheKnownAnswers) {
  if (!std::filesystem::exists(corpus_folder())) GTEST_SKIP() << "no corpus";
  const Scratch scratch;
  const auto bench = [&](const std::string& job) {
    const Outcome outcome = scratch.run(
        "python3 \"$SOURCE\"/tests/bench/solve_bench.py --corpus \"$CORPUS\" --programs "
        "\"$(dirname \"$(command -v bnnsolve)\")\" " +
        job);
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    EXPECT_THAT(outcome.out, Not(HasSubstr("unknown"))) << job;
  };
  bench("suite --only ',sat,|ONNX Runtime' --every 3");
  bench("optima --only 'back_image_32|rot_16'");
  bench("counts");
  const Outcome convolutional = scratch.run(
      "cd \"$CORPUS\"/traffic_signs; bnnsolve onnx/3_30_* vnnlib/model_30_idx_1066_eps_5.*");
  EXPECT_EQ(convolutional.status, 10) << convolutional.err;
}

// Sixty steps of projected gradient descent break this image. A gradient that vanishes away from
// the thresholds does not.
TEST(BnnsolveOnTheCorpus, TheSearchFindsWhatGradientDescentDoes) {
  if (!std::filesystem::exists(corpus_folder())) GTEST_SKIP() << "no corpus";
  const std::string solve =
      "bnnsolve $CORPUS/raw/int8_ends.onnx.gz --image $CORPUS/fashion/images.npy --divide 255 "
      "--index 14 --epsilon 8 --engine search";
  EXPECT_EQ(Scratch().run(solve).status, 10);
}

}  // namespace
}  // namespace bnn::test
