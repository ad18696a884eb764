#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/cli/bnnbench_fixture.hpp"
#include "tools/bnnbench/gbd_hash.hpp"

namespace bnn::test {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(GbdHash, FollowsTheDefinitionWhereverTheTextIsCut) {
  const std::string_view text = "c note\np cnf 3 2\n1 -2 0\n2 3 0\n";
  for (std::size_t cut = 0; cut <= text.size(); ++cut) {
    StringSink copy;
    GbdHash hash(copy);
    hash.write(text.substr(0, cut));
    hash.write(text.substr(cut));
    EXPECT_EQ(hash.finish(), "5c199826eee734c6484e691f3c129214");
    EXPECT_EQ(copy.text, text);
  }
}

TEST_F(Bnnbench, TheManifestIsTrueAndAccountsForEveryQuery) {
  succeed(generate + "-o f");
  const Rows manifest = rows("f/manifest.csv"), left_out = rows("f/left-out.csv");
  EXPECT_EQ(manifest.size() + left_out.size(), 30);
  EXPECT_EQ(distinct_cells(manifest, "gbd_hash").size(), manifest.size());
  EXPECT_THAT(distinct_cells(manifest, "answer"), testing::UnorderedElementsAre("sat", "unsat"));
  EXPECT_THAT(scratch.read("f/left-out.csv"),
              testing::AllOf(HasSubstr("duplicate of"), HasSubstr("constant")));
  EXPECT_EQ(succeed("ls f/*.cnf.xz | wc -l").out, fmt::format("{}\n", manifest.size()));
  for (const Row& row : manifest) {
    const Outcome outcome = scratch.run(fmt::format(
        "xz -dc f/{} >q; sha256sum <q; sed 1d q | paste -sd ' ' | tr -d '\\n' | md5sum; "
        "picosat q | cnf2witness f/{} >/dev/null",
        cell(row, "file"), cell(row, "map")));
    EXPECT_EQ(outcome.out,
              fmt::format("{}  -\n{}  -\n", cell(row, "sha256"), cell(row, "gbd_hash")));
    EXPECT_EQ(outcome.status, cell(row, "answer") == "sat" ? 10 : 20);
  }
}

TEST_F(Bnnbench, ShardsGiveTheSameBytesInOneFolderOrSeveral) {
  const std::string command = generate + "--encoding adder,totalizer --shuffle 7 ";
  succeed(command + "-o whole\n" + command + "-o deep/a --shard 1/2\n" + command +
          "-o b --shard 2/2");
  EXPECT_THAT(scratch.run("bnnbench merge b").err, HasSubstr("30 of the 60 jobs"));
  EXPECT_EQ(scratch.run("bnnbench run b --solver picosat").status, 1);
  succeed("bnnbench merge deep/a b -o merged; sh same whole merged\n" + command +
          "-o b --shard 1/2; sh same whole b");
  // Shuffled formulas still decode.
  succeed("bnnbench run merged --solver picosat");
  EXPECT_THAT(distinct_cells(rows("merged/results.csv"), "status"), testing::ElementsAre("solved"));
}

TEST_F(Bnnbench, AListAndLabelsPickTheQueries) {
  scratch.write("lists/q.csv",
                "Model;image;index;epsilon;remark\r\n../net.onnx;../set.csv;0-1;8;x\r\n../"
                "net.onnx;../set.csv;4;1,2;\r\n");
  succeed(
      "bnnbench generate lists/q.csv --keep-all --format cnf,opb --compression none -o f; ls "
      "f/*.opb");
  EXPECT_EQ(rows("f/manifest.csv").size(), 8);
  succeed(
      "bnninfo net.onnx --image set.csv --predict | cut -d, -f2 >labels.csv\n"
      "bnnbench generate net.onnx --image set.csv --labels labels.csv --per-class 1 --epsilon 8 -o "
      "g");
  const Rows picked = rows("g/manifest.csv");
  EXPECT_EQ(succeed("sort -u labels.csv | wc -l").out, fmt::format("{}\n", picked.size()));
  EXPECT_EQ(distinct_cells(picked, "label").size(), picked.size());
}

TEST_F(Bnnbench, ResultsStateTheirEvidenceAndThoseWithoutItStillOpen) {
  succeed(generate + "-o f; bnnbench run f --solver picosat");
  for (const Row& row : rows("f/results.csv")) {
    EXPECT_EQ(cell(row, "evidence"), cell(row, "verdict") == "sat" ? "witness" : "claim");
  }
  const std::string report = succeed("bnnbench report f").out;
  const Journal journal(scratch / "f/journal/runs");
  for (const auto& entry : std::filesystem::directory_iterator(scratch / "f/journal/runs")) {
    if (entry.path().extension() != ".row") continue;
    Row row = read_rows(entry.path()).at(0);
    ASSERT_EQ(row.erase("evidence") + row.erase("version"), 2);
    journal.put(entry.path().stem(), row);
  }
  EXPECT_EQ(succeed("bnnbench merge f; bnnbench report f").out, report);
  EXPECT_THAT(distinct_cells(rows("f/results.csv"), "evidence"), testing::ElementsAre(""));
}

TEST_F(Bnnbench, WrongSolversAreCaught) {
  succeed(generate + "-o f");
  const Outcome outcome = scratch.run(R"(bnnbench run f --time-limit 20 --engine auto \
    --name minisat --solver 'minisat {} {out}' --name denier --solver 'echo s UNSATISFIABLE; :' \
    --name guesser --solver 'echo s SATISFIABLE; echo v 0; :' --name crasher --solver 'kill -SEGV $$; :')");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("'denier' is wrong"));
  for (const Row& row : rows("f/results.csv")) {
    const std::string& solver = cell(row, "solver");
    const bool lies = solver == "guesser" || (solver == "denier" && cell(row, "expected") == "sat");
    EXPECT_EQ(cell(row, "status"), lies                  ? "wrong"
                                   : solver == "crasher" ? "error"
                                                         : "solved")
        << solver;
  }
  EXPECT_THAT(scratch.run("bnnbench run f --solver no-such-solver").err, HasSubstr("install it"));

  // Without known answers, another solver's witness does it.
  succeed(generate +
          "--answer-limit 0 -o g; bnnbench run g --solver 'echo s UNSATISFIABLE; :'\n"
          "bnnbench run g --solver picosat");
  EXPECT_THAT(succeed("bnnbench report g").out,
              HasSubstr("refuted by the replayed witness of picosat"));
}

TEST_F(Bnnbench, AKilledShardResumesAndTheParallelRecipeCompletesIt) {
  if (!can_run("parallel")) return;
  // On its third call the solver kills bnnbench, and then would hold the lock for ten minutes.
  scratch.write("solver.sh", R"sh(echo >>calls
    if [ $(wc -l <calls) = 3 ]; then exec 9>lock; flock 9; kill -9 $(cat pid); sleep 600; fi
    picosat "$1")sh");
  succeed(
      "export HOME=$PWD TMPDIR=$PWD; recipe=\"$SOURCE/examples/cluster\"\n"
      "\"$recipe/parallel.sh\" 3 'a log' " +
      generate + "-o f\n" + generate + R"(-o whole
    sh same f whole
    bash -c 'echo $$ >pid; exec bnnbench run f --solver "sh solver.sh {}" --shard 0/2' || true
    flock -w 20 lock true
    bnnbench report f | grep -q 'has run on only 2 of'
    "$recipe/parallel.sh" 2 'a log' bnnbench run f --solver 'sh solver.sh {}'
    bnnbench merge f
    "$recipe/parallel.sh" 4 rows bnnsolve net.onnx --image set.csv --epsilon 2
    untimed() { sed 's/,[^,]*$//'; }
    "$recipe/merge_rows.sh" 4 rows | untimed |
      cmp - <(bnnsolve net.onnx --image set.csv --epsilon 2 | untimed))");
  const std::size_t instances = rows("f/manifest.csv").size();
  EXPECT_EQ(rows_with(rows("f/results.csv"), "status", "solved").size(), instances);
  EXPECT_EQ(scratch.read("calls").size(), instances + 1);
}

TEST_F(Bnnbench, TheReportScoresRunsAndKeepsNamesAsText) {
  succeed(R"sh(mv net.onnx '=a "b" <i>$(touch bad).onnx'
    bnnbench generate =a* --image set.csv --index 0-1 --epsilon 8 -o 'f <b>'
    bnnbench run f* --time-limit 0.05 --name '=1+1, "<script>"' --solver 'sleep 60; :'
    bnnbench run f* --solver picosat; bnnbench report f* -o r; test ! -e bad; mv f* f)sh");
  EXPECT_EQ(cell(rows("f/manifest.csv").at(0), "model"), "=a \"b\" <i>$(touch bad).onnx");
  const Row slow = rows_with(rows("r/report-solvers.csv"), "solved", "0").at(0);
  EXPECT_EQ(cell(slow, "timeout"), "2");
  EXPECT_EQ(cell(slow, "par2"), "0.100");
  EXPECT_THAT(scratch.read("r/report-solvers.csv"), HasSubstr("\n\"'=1+1, \"\"<script>\"\"\","));
  const std::string page = scratch.read("r/report.html");
  for (const char* tag : {"<script", "<i>", "<b>", "http"}) EXPECT_THAT(page, Not(HasSubstr(tag)));
  for (const char* part : {"<polyline", "data:image/png", "Certified"})
    EXPECT_THAT(page, HasSubstr(part));
}

TEST_F(Bnnbench, TheLadderTakesOnlyInstancesInItsRange) {
  // This solver is slow exactly on formulas of over 150 clauses.
  scratch.write("solver.sh", "[ $(wc -l <\"$1\") -le 151 ] || sleep 0.3; picosat \"$1\"");
  const std::string ladder =
      "bnnbench ladder net.onnx --image set.csv --encoding adder --solver 'sh solver.sh' ";
  succeed(ladder + "--seconds 0.3:30 --sat 2 --unsat 1 -o f");
  const Rows manifest = rows("f/manifest.csv");
  EXPECT_EQ(rows_with(manifest, "answer", "sat").size(), 2);
  EXPECT_EQ(rows_with(manifest, "answer", "unsat").size(), 1);
  ASSERT_EQ(rows("f/results.csv").size(), 3);
  for (const Row& row : rows("f/results.csv")) EXPECT_GE(cell_value(row, "seconds"), 0.3);
  EXPECT_THAT(scratch.run(ladder + "--seconds 50:60 --unsat 1 --index 0 --epsilon 1 -o g").err,
              HasSubstr("1 unsat instances are still missing"));
}

TEST_F(Bnnbench, CubesAreUnsatOnlyWhenEveryShardSaysSo) {
  succeed(generate + "-o f");
  for (const char* answer : {"sat", "unsat"}) {
    const Row row = rows_with(rows("f/manifest.csv"), "answer", answer).back();
    const std::string cubes =
        fmt::format("bnnbench cubes net.onnx --image set.csv --index {} --epsilon {} -o {} ",
                    cell(row, "index"), cell(row, "epsilon"), answer);
    EXPECT_THAT(succeed(cubes + "--shard 0/2").out, Not(HasSubstr("unsat")));
    EXPECT_THAT(scratch.run(cubes + "--shard 1/3").err, HasSubstr("another query or split"));
    EXPECT_THAT(succeed(cubes + "--shard 1/2").out, testing::StartsWith(answer));
  }
  EXPECT_TRUE(scratch.has("sat/witness.npy"));
}

TEST_F(Bnnbench, ThePapersMethodsAgree) {
  succeed(
      "bnnbench paper net.onnx --image set.csv --index 0-1 --epsilon 1,8 -o p "
      "--ilp-solver 'cbc {} solve solution {out}'");
  EXPECT_EQ(rows_with(rows("p/results.csv"), "status", "solved").size(), 20);
  EXPECT_THAT(scratch.read("p/report.txt"), HasSubstr("paper CEG"));
}

}  // namespace
}  // namespace bnn::test
