// `run` and `report` by the competitions' rules.
#include "tests/cli/bnnbench_fixture.hpp"

namespace bnn::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(Bnnbench, AnUnsatCountsOnlyOnceSomethingConfirmsIt) {
  succeed(R"(bnnbench network --layers 8,8,2 --fan-in 5 -o a.onnx --twin b.onnx
bnnbench generate a.onnx --range 0:1 --property equivalence --other b.onnx --answer-limit 0 -o f
bnnbench run f --name denier --solver 'echo s UNSATISFIABLE; :'; bnnbench report f)");
  EXPECT_THAT(statuses("f", "denier"), ElementsAre("unchecked"));
  EXPECT_EQ(cell(rows("f/report-solvers.csv").at(0), "solved"), "0");

  const Outcome outcome =
      scratch.run(R"(bnnbench run f --name none --solver 'echo s UNSATISFIABLE; : {proof}' \
      --name forger --solver 'echo s UNSATISFIABLE; echo 1 0 >{proof}; : {}')");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(statuses("f", "none"), ElementsAre("error"));
  EXPECT_THAT(statuses("f", "forger"), ElementsAre("wrong"));
  EXPECT_THAT(statuses("f", "denier"), ElementsAre("unchecked"));

  succeed("bnnbench run f --name prover --solver 'cadical -q {proof}'");
  const Row proved = rows_with(rows("f/results.csv"), "solver", "prover").at(0);
  EXPECT_EQ(cell(proved, "evidence"), "proof");
  EXPECT_NE(cell(proved, "check_seconds"), "");
  EXPECT_THAT(statuses("f", "denier"), ElementsAre("solved"));
}

TEST_F(Bnnbench, TheModelThatASolverPrintsAtSigtermIsScored) {
  // The script that started it dies of the signal. Flipping every input is the worst witness.
  scratch.write("late.sh", R"sh(grep -v '^min' "$1" >any.opb
sed -n 's/^min: //p' "$1" | tr -d ';' | xargs -n2 | awk '{print $1, $2, ">=", ($1 > 0), ";"}' >>any.opb
sh clasp.sh any.opb | grep '^v' >model
(trap 'sleep 0.2; cat model; echo s SATISFIABLE; exit' TERM; while :; do sleep 1; done) &
wait)sh");
  succeed(R"(bnnbench generate --recipe nearest-witness --width 8 --format opb -o f
bnnbench run f --time-limit 2 --grace 30 --name late --solver 'sh late.sh' --name best --solver 'sh clasp.sh'
bnnbench run f --time-limit 0.1 --grace 0.1 --name deaf --solver 'trap "" TERM; sleep 600; :')");
  const Rows results = rows("f/results.csv");
  const Row late = rows_with(results, "solver", "late").at(0);
  EXPECT_EQ(cell(late, "status"), "timeout");
  EXPECT_EQ(cell(late, "cost"), "8") << cell(late, "note");
  EXPECT_NEAR(cell_value(late, "score"), 5.0 / 9, 1e-4);
  EXPECT_EQ(cell(rows_with(results, "solver", "best").at(0), "score"), "1.0000");
  EXPECT_EQ(cell(rows_with(results, "solver", "deaf").at(0), "score"), "0.0000");
}

TEST_F(Bnnbench, ASolverThatFailsIsAnErrorWithItsMessage) {
  succeed(R"(bnnbench generate --recipe nearest-witness --width 8 -o f
bnnbench run f --name clasp --solver clasp --name loud --solver 'echo s UNKNOWN; echo no licence >&2; exit 1; :' \
  --name plain --solver 'echo no memory; exit 3; :' --name honest --solver 'echo s UNKNOWN; :')");
  for (const auto& [solver, message] :
       {std::pair("clasp", "ERROR"), std::pair("loud", "no licence"),
        std::pair("plain", "no memory")}) {
    const Row row = rows_with(rows("f/results.csv"), "solver", solver).at(0);
    EXPECT_EQ(cell(row, "status"), "error") << solver;
    EXPECT_THAT(cell(row, "note"), HasSubstr(message));
  }
  EXPECT_THAT(statuses("f", "honest"), ElementsAre("unknown"));
}

TEST_F(Bnnbench, DamagedFilesAreMadeAgain) {
  const std::string make =
      "bnnbench generate --recipe preimage --width 20,21,22 --shuffle 3 --comments -o f\n";
  succeed(make + R"(cp -r f whole; set -- f/*.xz
truncate -s 100 $1; echo other | xz >$2; rm $3
bnnbench run f --solver picosat; sh same f whole
truncate -s 100 $1 $2.json)" +
          "\n" + make + "sh same f whole");
  EXPECT_THAT(statuses("f", "picosat"), ElementsAre("solved"));
}

TEST_F(Bnnbench, TheReportRanksOnlyEqualLimitsAndStatesTheRule) {
  succeed(R"(bnnbench generate --recipe preimage --width 20-23 -o f
bnnbench run f --name m --solver 'minisat {} {out}' --name picosat --solver picosat --time-limit 100
bnnbench run f --solver cadical --time-limit 50)");
  // MiniSat is given times of 30, 60, 90 and 120 s.
  const Journal journal(scratch / "f/journal/runs");
  int seconds = 0;
  for (const auto& entry : std::filesystem::directory_iterator(scratch / "f/journal/runs")) {
    Row row = read_rows(entry.path()).at(0);
    if (cell(row, "solver") != "m") continue;
    row.erase("version");
    row["seconds"] = std::to_string(seconds += 30);
    journal.put(entry.path().stem(), row);
  }
  const std::string report = succeed("bnnbench report f --compare m --compare picosat").out;
  for (const char* part :
       {"3 of 4 take MiniSat over 60 s", "picosat solves 3 of those", "Solvers, with 100 s",
        "Solvers, with 50 s", "minisat {} {out}", " cores"}) {
    EXPECT_THAT(report, HasSubstr(part));
  }
  const Rows ranked = rows_with(rows("f/report-solvers.csv"), "time_limit", "100");
  EXPECT_THAT(distinct_cells(ranked, "solver"),
              testing::UnorderedElementsAre("virtual best", "picosat", "m"));
  EXPECT_EQ(cell(ranked.at(0), "par2"),
            cell(rows_with(ranked, "solver", "virtual best").at(0), "par2"));
  EXPECT_EQ(cell(ranked.at(2), "par2"), "75.000");
  EXPECT_EQ(rows("f/report-instances.csv").size(), 4);
  EXPECT_THAT(scratch.read("f/report.html"), HasSubstr("m against picosat"));
  EXPECT_THAT(scratch.run("bnnbench report f --compare m --compare cadical").err,
              HasSubstr("equal limits"));
}

// The formula and its map are release 1.0.0's.
TEST_F(Bnnbench, AVersionOneFamilyOpens) {
  succeed(R"sh(mkdir f; tar xf "$SOURCE/tests/fixtures/archive-v1.tar.xz" -C f
cat >f/manifest.csv <<END
file,model,image,index,property,label,target,norm,epsilon,mask,format,encoding,shuffle_seed,free_bits,answer,established_by,cost,count,query,variables,constraints,bytes,sha256,gbd_hash,map,version
formula.cnf,model.onnx,a.png,,robustness,0,,inf,1,,cnf,auto,,3,unsat,enumerate,,,0123,1,1,1,$(sha256sum <f/formula.cnf | cut -c-64),,map.json,1
END
bnnbench run f --solver picosat; bnnbench report f)sh");
  EXPECT_THAT(statuses("f", "picosat"), ElementsAre("solved"));
  EXPECT_EQ(cell(rows("f/report-certified.csv").at(0), "certified"), "1");
}

}  // namespace
}  // namespace bnn::test
