// Feature tables and the further questions, through the programs. The network has class 1 just
// where age >= 0.5 and rent, so every answer is known beforehand.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/fixtures.hpp"
#include "tests/support/onnx_chain.hpp"

namespace bnn::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class Features : public WithFixtures {
 protected:
  void SetUp() override {
    WithFixtures::SetUp();
    scratch.write("f.cnf", "p cnf 4 2\n1 0\n3 0\n");
    scratch.write(
        "t.csv",
        header + "age,0,1,0.1,0.2,\nown,0,1,1,,home\nrent,0,1,1,,home\n=other,0,1,1,,home\n");
    scratch.write(
        "rows.csv",
        "id,RENT,note,=other,age,own,label\n7,0,x,0,0.3,1,0\n8,0,y,1,0.2,0,0\n9,1,z,0,0.34,0,0\n");
    expect_status(0, "cnf2bnn f.cnf -o f.onnx");
  }

  const std::string header = "name,low,high,step,epsilon,group\n";
  const std::string query = " f.onnx --features t.csv --image rows.csv ",
                    solve = "bnnsolve" + query;
};

TEST_F(Features, WitnessesAreLegalRowsInTheModelsUnits) {
  EXPECT_EQ(expect_status(0, solve + "| cut -d, -f4 | xargs"), "verdict sat unsat sat\n");
  EXPECT_THAT(
      expect_status(10, solve + "--index 0 -o w.csv --figure w.png"),
      ContainsRegex("outputs: .*age +0.3 +0.5 +\\+0.2\n +own +1 +0 +-1\n +rent +0 +1 +\\+1\n"));
  EXPECT_EQ(scratch.read("w.csv"), "age,own,rent,'=other\n0.5,0,1,0\n");
  EXPECT_EQ(expect_status(0, "bnninfo f.onnx --features t.csv --image w.csv --predict"), "0,1\n");
  // A row between the steps is not rounded: it moves in whole steps from where it is.
  const auto answer = nlohmann::json::parse(expect_status(10, solve + "--index 2 --json"));
  EXPECT_EQ(answer["features"][0]["before"], 0.34);
  EXPECT_EQ(answer["features"][0]["after"], 0.54);
  EXPECT_THAT(expect_status(10, solve + "--index 0 --count"), HasSubstr("1 of 15 in the region"));
}

TEST_F(Features, TheReportKeepsNamesAsText) {
  expect_status(0, "sed -i 's/age/<âge>/' t.csv rows.csv; " + solve + "--report r.html");
  EXPECT_THAT(scratch.read("r.html"), HasSubstr("<td>&#60;âge&#62;</td><td>0.3</td><td>0.5</td>"));
}

// As --salient may leave it.
TEST_F(Features, ALoneMemberOfAGroupIsStoredAndSaidNotToChange) {
  scratch.write("mask.csv", "1,0,1,0\n");
  EXPECT_THAT(expect_status(20, solve + "--index 0 --mask mask.csv --archive a.tar"),
              HasSubstr("change: age up to 0.2 in steps of 0.1\n"));
  expect_status(0, "bnnproof check a.tar");
}

TEST_F(Features, TheNearestWitnessHasAnArchive) {
  EXPECT_THAT(expect_status(30, solve + "--index 0 --minimize --archive a.tar"),
              HasSubstr("2 (optimal)"));
  EXPECT_THAT(expect_status(0, "bnnproof check a.tar"), HasSubstr("L-infinity distance 2"));
  expect_refusal(solve + "--norm 1 --max-steps 1", "give --epsilon instead");
}

TEST_F(Features, ListsTakeNames) {
  expect_status(20, solve + "--index 0 --mask Age");
  expect_status(10, solve + "--index 0 --mask 0,home");
  expect_status(20, solve + "--index 0 --norm 0 --epsilon 2");
  expect_refusal(solve + "--mask agee", "did you mean 'age'?");
  expect_refusal(solve + "--mask age,rent", "one-hot group 'home' cannot change alone");
  expect_refusal(
      "sed 2s/0.2/0/ t.csv >fixed.csv; bnnsolve f.onnx --features fixed.csv --property "
      "global-robustness --mask age",
      "'age' cannot change");
  const std::string some_homes = "sed -i 5s/,,/,0,/ t.csv; " + solve + "--index 0 --mask age,home";
  expect_status(10, some_homes);
  const std::string monotone = "bnnsolve f.onnx --features t.csv --property monotonicity ";
  expect_status(20, monotone + "--rising age");
  expect_status(10, monotone + "--falling age");
  expect_status(20, monotone + "--rising rent --falling own");
  expect_status(20, monotone + "--rising age --image rows.csv --index 0");
  scratch.write("bits.csv", "a,b,c,d\n1,0,0,0\n");
  expect_status(10, "bnnsolve f.onnx --range 0:1 --image bits.csv --mask c");
  expect_status(20, "bnnsolve f.onnx --range 0:1 --image bits.csv --mask b,d");
}

TEST_F(Features, TablesAsPeopleSaveThemGiveTheSameRows) {
  const std::string job = "; " + solve + "| sed 's/,[^,]*$//'", rows = expect_status(0, ":" + job);
  for (const std::string change :
       {"sed 's/$/\\r/'", "sed '1s/^/\\xEF\\xBB\\xBF/'", "tr ,. ';,'", "tr , '\\t'",
        "sed '1s/.*/\\U&/'", "sed G", "sed '1s/^/My data, 2027\\n/'", "sed 's/,/ , /g'",
        "sed 's/[^,]*/\"&\"/g'", "sed 's/$/,,/'", "tr '\\n' '\\r'"}) {
    SCOPED_TRACE(change);
    for (const std::string file : {"t.csv", "rows.csv"}) {
      EXPECT_EQ(expect_status(0, fmt::format("cp {0} kept; {1} <kept >{0}{2}; mv kept {0}", file,
                                             change, job)),
                rows)
          << file;
    }
  }
}

TEST_F(Features, OneHotColumnsMayBeTrueAndFalse) {
  scratch.write("rows.csv", "age,own,rent,=other\n0.3,True,False,FALSE\n");
  EXPECT_THAT(expect_status(10, solve), ContainsRegex("own +1 +0 +-1"));
}

TEST_F(Features, APointThatMayMarkThousandsIsRefused) {
  const std::string german =
      "name;low;high;step;epsilon;group\nown;0;1;1;;home\nage;0;1.000;0,1;;\n";
  scratch.write("de.csv", german);
  expect_refusal("bnnsolve f.onnx --features de.csv --image rows.csv",
                 "de.csv, line 3: the point in '1.000'");
  for (const std::string rows : {"1.000;1;0;0\n", "1.000\t1\t0\t0\n0,3\t1\t0\t0\n"}) {
    scratch.write("rows.csv", rows);
    expect_refusal(solve, "rows.csv, line 1: the point in '1.000'");
  }
  for (const std::string rows : {"1.0000;1;0;0\n", "1.000,1,0,0\n", "1.000;1.0;0;0\n"}) {
    scratch.write("rows.csv", rows);
    expect_status(10, solve);
  }
}

TEST_F(Features, BadInputGetsItsPlace) {
  const std::string table = scratch.read("t.csv");
  for (const auto& [change, message] : std::vector<std::pair<std::string, std::string>>{
           {"1s/step/stride/", "t.csv, line 1: the column 'step' is missing"},
           {"2d", "it has 3 features, but the model takes 4"},
           {"2s/0[.]1/x/", "line 2: found 'x' for step"},
           {"2s/0[.]1/0/", "line 2: the step 0 is finer than float32"},
           {"2s/0.2/0.05/", "line 2: epsilon is 0.05"},
           {"3s/own/AGE/", "line 3: line 2 has the name"},
           {"3s/0,1/0,2/", "line 3: a member of a one-hot group"},
           {"2s/0.2//", "no feature has an epsilon"},
           {"2s/0,1/0,0.3/", "rows.csv, entry 2 (line 4): 'age' is 0.34, outside its range"},
           {"2s/age/years/", "no column for the feature 'years'"}}) {
    scratch.write("t.csv", table);
    expect_refusal("sed -i '" + change + "' t.csv; " + solve, message);
  }
  scratch.write("t.csv", table);
  expect_refusal(solve + "--divide 2", "cannot go with --features");
  expect_refusal("sed -i 3s/8,0/8,1/ rows.csv; " + solve,
                 "entry 1 (line 3): the group 'home' is not one-hot");
  expect_refusal("bnnsolve $Q --patch 99x2", "--patch: found 99x2, but the picture is");
}

TEST_F(Features, WeightFlipsAreRefusedWhereALayerReadsNoWholeNumbers) {
  const std::vector<float> signs = {1, -1, 1, 1, -1, 1, 1, -1};
  scratch.write("raw.onnx",
                OnnxChain({1, 4}).dense(2, signs).binarize().dense(2, {1, -1, -1, 1}).bytes());
  scratch.write("nested.onnx", OnnxChain({1, 4}).dense(2, signs).dense(2, {1, -1, -1, 1}).bytes());
  scratch.write("bits.csv", "1,0,0,0\n");
  const std::string bits = " --range 0:1 --image bits.csv --weight-flips 1";
  expect_status(20, "bnnsolve raw.onnx" + bits);
  expect_refusal("bnnsolve nested.onnx" + bits, "read pixels or steps alone");
  expect_refusal("bnnsolve raw.onnx --mean 0.3" + bits, "not evenly spaced around 0");
  expect_refusal("bnnsolve raw.onnx --features t.csv --image rows.csv --weight-flips 1",
                 "a table's features");
}

TEST_F(Features, AdviceFitsEveryRow) {
  scratch.write("mixed.csv", "79,62339,0.79,0\n63,21524,0.17,1\n");
  expect_refusal("bnnsolve f.onnx --image mixed.csv --epsilon 1 --range 0:250000 --divide 1",
                 "with --features");
  scratch.write("wide.csv", "0,0,2,0\n-3,0,5,0\n");
  expect_refusal("bnnsolve f.onnx --image wide.csv --epsilon 1 --range 0:1", "give --range -3:5");
}

TEST_F(Features, EveryQuestionGoesThroughThePipeAndIntoAnArchive) {
  const std::string monotone = "f.onnx --features t.csv --property monotonicity ";
  const std::string bits = "f.onnx --range 0:1 --image zeros.csv ";
  scratch.write("zeros.csv", "0,0,0,0\n");
  scratch.write("ones.csv", "1,0,1,0\n");
  const std::string box =
      "(declare-const Y_0 Real) (assert (> Y_0 0))"
      "(declare-const X_0 Real) (declare-const X_1 Real) (declare-const X_2 Real) (declare-const "
      "X_3 Real)"
      "(assert (and (<= 0 X_0 1) (<= 0 X_1 1) (or (= X_2 0) (= X_2 1)) (or (= X_3 0) (= X_3 1))))";
  scratch.write("hot.vnnlib", box + "(assert (= (+ X_2 X_3) 1))");
  scratch.write("cold.vnnlib", box + "(assert (<= (+ X_0 X_2) 1))");
  for (const auto& [status, question] : std::vector<std::pair<int, std::string>>{
           {10, query + "--index 2"},
           {20, query + "--index 1"},
           {20, query + "--index 0 --max-steps 1"},
           {10, monotone + "--falling age"},
           {20, monotone + "--rising age"},
           {10, bits + "--patch 2x1"},
           {20, bits + "--patch 1x2"},
           {10, "f.onnx --range 0:1 --image ones.csv --weight-flips 1"},
           {20, bits + "--weight-flips 1"},
           {10, "$Q --epsilon 9 --tolerance 0.5"},
           {20, "$Q --epsilon 3 --tolerance 50"},
           {10, "f.onnx hot.vnnlib"},
           {20, "f.onnx cold.vnnlib"}}) {
    expect_status(status, "bnn2cnf " + question +
                              " --map q.json | picosat | cnf2witness q.json --figure f.png");
    expect_status(status, "bnnsolve " + question + " --archive a.tar");
    expect_status(0, "bnnproof check a.tar");
  }
}

}  // namespace
}  // namespace bnn::test
