// bnnsolve on data sets. The network has class 1 on just 0011, 1100, 1101, 1110 and 1111, so every
// answer is known beforehand.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "formats/image/write_image.hpp"
#include "tests/support/fixtures.hpp"

namespace bnn::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class DataSetRuns : public WithFixtures {
 protected:
  void SetUp() override {
    scratch.write("f.cnf", "p cnf 4 4\n1 -2 0\n-1 2 0\n1 3 0\n1 4 0\n");
    scratch.write("set.csv",
                  "a,b,c,d,label\n0,0,0,0,0\n1,1,1,1,1\n1,0,0,0,0\n0,0,1,1,1\n1,1,0,0,0\n");
    expect_status(0, "cnf2bnn f.cnf -o f.onnx");
  }

  std::string verdicts(const std::string& command) const {
    return expect_status(0, command + " | tail -n +2 | cut -d, -f4 | xargs");
  }

  const std::string model = "bnnsolve f.onnx --range 0:1 --norm 0 ";
  const std::string set = model + "--image set.csv ";
};

TEST_F(DataSetRuns, SeveralRadiiAgreeWithARunForEach) {
  EXPECT_EQ(verdicts(set + "--epsilon 0-3"),
            "unsat unsat sat sat unsat sat sat sat unsat sat sat sat unsat sat sat sat sat sat sat "
            "sat\n");
  EXPECT_THAT(expect_status(0, set + "--index 0 --epsilon 0-3"), HasSubstr(" at epsilon 1,"));
  EXPECT_EQ(expect_status(0, set + "--index 0 --epsilon 1-3 --count | cut -d, -f8 | xargs"),
            "count 0 2 4\n");
  expect_status(0, set + "--epsilon 0-3 -o 'w{}.npy'");
  EXPECT_EQ(scratch.run("ls w?.npy | wc -l").out, "5\n");
}

// The solver gives up on its first formula, which is that of the middle radius.
TEST_F(DataSetRuns, ALaterAnswerSettlesARadiusThatWasLeftOpen) {
  scratch.write("shy.sh", "if test -e seen; then picosat $1; else : >seen; echo s UNKNOWN; fi");
  EXPECT_EQ(verdicts(set + "--index 1 --epsilon 1-3 --solver 'sh shy.sh'"), "sat sat sat\n");
}

TEST_F(DataSetRuns, RadiiShareTheirSalientInputs) {
  scratch.write("t.csv",
                "name,low,high,step,epsilon,group\na,0,1,1,,\nb,0,1,1,,\nc,0,1,1,1,\nd,0,1,1,1,\n");
  EXPECT_EQ(
      expect_status(0,
                    "bnnsolve f.onnx --features t.csv --image set.csv --index 0 --salient 0.5 "
                    "--epsilon 0,1 | grep -c 'only 2 of the 4 inputs'"),
      "2\n");
}

TEST_F(DataSetRuns, AShortTimeLimitLeavesNoImageOutAndClaimsNoEvidence) {
  const Outcome outcome =
      run(set + "--epsilon 1 --salient 0.5 --time-limit 1e-9 | grep -c ,unknown,");
  EXPECT_EQ(outcome.out, "5\n");
  EXPECT_THAT(outcome.err, ContainsRegex("evidence: +none"));
}

// A file that comes late stands for a model that is slow to load.
TEST_F(DataSetRuns, TheLimitCoversLoadingUnlessThereAreSeveralImages) {
  const std::string late =
      "(sleep 1; cat set.csv) | " + model + "--image - --epsilon 1 --time-limit 0.01 ";
  EXPECT_THAT(expect_status(0, late + "--index 2-2"),
              HasSubstr("time limit reached while loading"));
  EXPECT_THAT(expect_status(0, late), testing::StartsWith("index,"));
}

TEST_F(DataSetRuns, AResumedRunKeepsTheWitnessOfTheLeastRadius) {
  const std::string job = set + "--index 0 --resume rows -o 'w{}.csv' --epsilon ";
  expect_status(0, job + "2 && echo kept > w0.csv && " + job + "2,4");
  EXPECT_EQ(scratch.read("w0.csv"), "kept\n");
}

TEST_F(DataSetRuns, SummaryAndReportHaveTheTotals) {
  expect_status(0,
                set + "--epsilon 0,1,2 --class-names 'no,<b>yés' --summary s.json --report r.html");
  const auto summary = nlohmann::json::parse(scratch.read("s.json"));
  EXPECT_EQ(summary["clean_accuracy"], 0.8);
  EXPECT_EQ(summary["radii"][0]["certified"], 4);
  EXPECT_EQ(summary["radii"][1]["certified_accuracy"], 0.2);
  EXPECT_EQ(summary["radii"][0]["by_class"][1]["name"], "<b>yés");
  EXPECT_EQ(summary["radii"][0]["by_class"][0]["certified"], 2);
  const std::string page = scratch.read("r.html");
  EXPECT_THAT(page,
              ContainsRegex("Claim.*20.00% \\(1\\).*by class.*Distribution.*4 of 4.*image/png"));
  EXPECT_THAT(page, Not(HasSubstr("<b>")));
  expect_status(0, set + "--minimize --summary s.json --report r.html");
  EXPECT_EQ(nlohmann::json::parse(scratch.read("s.json"))["cost_at_most"]["most"], 2);
  expect_status(0, set + "--epsilon 1 --target 1 --summary s.json");
  EXPECT_EQ(nlohmann::json::parse(scratch.read("s.json"))["left_out"], 2);
  EXPECT_THAT(run(set + "--epsilon 1 --index 0,2-4").err, HasSubstr("4 (index 0,2-4)"));
  expect_refusal(set + "--epsilon 1 --report set.csv", "would overwrite an input");
  expect_refusal(set + "--epsilon 1 --class-names a,b,c", "found 3 names, but the model has 2");
}

TEST_F(DataSetRuns, GatesDecideTheExitCode) {
  expect_status(0, set + "--index 0 --epsilon 1 --expect unsat");
  expect_status(2, set + "--index 0 --epsilon 2 --expect unsat");
  expect_status(0, set + "--index 0 --minimize --expect sat");
  expect_status(2, set + "--index 0 --epsilon 1 --expect unsat --solver 'echo s UNKNOWN #'");
  expect_status(0, set + "--epsilon 2 --expect sat");
  expect_status(2, set + "--epsilon 1,2 --expect sat");
  expect_status(0, set + "--epsilon 0,1 --min-certified 0.2");
  expect_status(2, set + "--epsilon 0,1 --min-certified 0.21");
  expect_refusal(set + "--epsilon 1 --expect unknown", "give one of sat, unsat, optimum");
  expect_refusal(set + "--minimize --min-certified 0.5", "give the --epsilon");
}

TEST_F(DataSetRuns, ResumeKeepsFinishedRowsAndRefusesForeignOnes) {
  for (const std::string style : {"", "--json "}) {
    const std::string job = set + style + "--resume rows --report r.html --epsilon ";
    expect_status(0, "rm -f rows; " + job + "1,2 && cp rows whole");
    // As after a kill: rows out of order, and the last one cut off.
    expect_status(
        0, "(sed -n '1p;6,7p' whole; sed -n 2,3p whole; sed -n 8p whole | head -c 30) > rows");
    EXPECT_EQ(expect_status(0, job + "1,2"), "");
    EXPECT_EQ(expect_status(0, "sed -n '1,3p;6,7p' rows"),
              expect_status(0, "sed -n '1,3p;6,7p' whole"));
    EXPECT_EQ(expect_status(0, "grep -Eo '(un)?sat' rows"),
              expect_status(0, "grep -Eo '(un)?sat' whole"));
    EXPECT_THAT(scratch.read("r.html"), HasSubstr("4 of 4"));
    expect_refusal(job + "1,3", "this row answers another query");
    expect_refusal(job + "1,2 --index 0", "leaves out image 1");
  }
  expect_refusal(set + "--epsilon 1 --resume f.cnf", "does not start as");
  const std::string slow = set + "--index 0 --epsilon 2 --resume slow ";
  EXPECT_EQ(verdicts(slow + "--time-limit 0.05 --solver 'sleep 9 #'; cat slow"), "unknown\n");
  EXPECT_EQ(verdicts(slow + "--time-limit 0.05; cat slow"), "unknown\n");
  EXPECT_EQ(verdicts(slow + "; cat slow"), "sat\n");
}

TEST_F(DataSetRuns, FoldersGiveImagesLabelsAndClassNames) {
  expect_status(0, "mkdir -p set/no set/yes; echo x > set/no/._a.png; echo x > set/notes.txt");
  scratch.write("set/no/a.png", png_bytes({2, 2, 1, {0, 0, 0, 0}}));
  scratch.write("set/no/b.png", png_bytes({2, 2, 1, {1, 1, 0, 0}}));
  scratch.write("set/yes/c.PNG", png_bytes({2, 2, 1, {1, 1, 1, 1}}));
  const std::string job = model + "--epsilon 1 --image set/ ";
  EXPECT_THAT(expect_status(0, job),
              ContainsRegex("\n0,0,0,unsat,.*set/no/a.png.*\n1,0,1,sat.*\n2,1,1,sat"));
  EXPECT_THAT(expect_status(10, job + "--index 2"), HasSubstr("1 (yes) -> 0 (no)"));
  EXPECT_THAT(expect_status(0, job + "--class-names yes,no"), HasSubstr("\n0,1,0,sat"));
  expect_refusal(job + "--class-names yes,not", "set/no: no class has this name");
  expect_refusal(job + "--index 2 -o set/no/a.png", "would overwrite an input");
  expect_refusal("rm -r set/no; " + job,
                 "it has 1 folders of pictures, but the model has 2 classes");
}

TEST_F(DataSetRuns, NpzGivesItsTestArraysWithTheirLabels) {
  scratch.write("x_train.npy", npy_bytes({1, 4}, Point{1, 1, 1, 1}));
  scratch.write("y_train.npy", npy_bytes({1}, Point{1}));
  scratch.write("x_test.npy", npy_bytes({2, 4}, Point{0, 0, 0, 0, 1, 1, 0, 0}));
  scratch.write("y_test.npy", npy_bytes({2}, Point{0, 0}));
  const std::string zip = "rm -f set.npz; python3 -m zipfile -c set.npz ",
                    job = "; " + model + "--epsilon 1 --image set.npz";
  EXPECT_THAT(expect_status(0, zip + "?_*.npy" + job),
              ContainsRegex("\n0,0,0,unsat.*set.npz:x_test.*\n1,0,1,sat"));
  expect_refusal("cp x_test.npy x.npy; " + zip + "x.npy x_train.npy" + job, "x, x_train all fit");
  expect_refusal("truncate -s -30 set.npz" + job, "cut off or damaged");
}

}  // namespace
}  // namespace bnn::test
