// Generated networks, recipes, dials and what a manifest says of them.
#include "tests/cli/bnnbench_fixture.hpp"

namespace bnn::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(Bnnbench, NetworksAreSeededBalancedAndEqualToTheirTwinsInOnnxRuntime) {
  if (!can_run("oracle-python")) return;
  scratch.write("check.py", R"(
import numpy as np, onnx, onnx.numpy_helper, onnxruntime
def run(name, inputs):
    return onnxruntime.InferenceSession(name + ".onnx").run(None, {"input": inputs.astype("f")})[0]
for name, shape in ("dense", (784,)), ("conv", (2, 9, 9)), ("wide", (2100,)):
    inputs = np.random.default_rng(0).integers(0, 2, (3000, *shape))
    outputs = run(name, inputs)
    assert (outputs == run(name + "-twin", inputs)).all(), name
    shares = np.bincount(outputs.argmax(1)) * outputs.shape[1] / len(inputs)
    assert len(shares) == outputs.shape[1] and 0.6 < shares.min() and shares.max() < 1.4, (name, shares)
weights, bias = [onnx.numpy_helper.to_array(t) for t in onnx.load("dense.onnx").graph.initializer if t.dims[:1] == [200]]
assert set(abs(weights).sum(1)) == {16} and set(abs(weights).sum(0)) == {4, 5}
inputs = np.random.default_rng(1).integers(0, 2, (3000, 784))
firing = ((2 * inputs - 1) @ weights.T + bias > 0).mean(0)
assert 0.35 < firing.min() and firing.max() < 0.65
others = np.vstack([inputs[:, :60], np.zeros(60), np.ones(60)])
assert run("planted", np.load("witness.npy")[None]).argmax() == 3 and run("planted", others).argmax(1).max() < 3
)");
  succeed(R"(dense='bnnbench network --layers 784,200,10 --fan-in 16'
$dense --seed 1 -o dense.onnx --twin dense-twin.onnx
$dense --seed 1 -o - | cmp - dense.onnx
$dense --seed 2 -o other.onnx; if cmp -s other.onnx dense.onnx; then exit 1; fi
bnnbench network --layers 2x9x9,6C3,8c3s2,40,4 --fan-in 7,9,all,all -o conv.onnx --twin conv-twin.onnx
bnnbench network --layers 2100,2100,3 --fan-in 5,all -o wide.onnx --twin wide-twin.onnx
bnnbench network --layers 60,60,60,4 --fan-in 7 --plant witness.npy -o planted.onnx
oracle-python check.py)");
  EXPECT_EQ(scratch
                .run("bnnsolve planted.onnx --range 0:1 --property inversion --target 3 --image "
                     "witness.npy --epsilon 0")
                .status,
            10);
}

TEST_F(Bnnbench, BadNetworksAndDialsAreRefusedWithTheirCause) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"network -o n.onnx", "give the input"},
      {"network --layers 8,x,2 -o n.onnx", "found 'x'"},
      {"network --layers 1x4x4,2c5,2 -o n.onnx", "does not fit the 4x4"},
      {"network --layers 1x4x4,2c3 -o n.onnx", "outputs are a dense layer"},
      {"network --layers 8,4,2 --fan-in 1,2,3 -o n.onnx", "give one, or 2"},
      {"network --layers 100000,100000,2 -o n.onnx", "which is the limit"},
      {"network --layers 8,4,2 -o n.onnx --twin n.onnx", "n.onnx"},
      {"network --layers 8,4,2 -o n.onnx --plant w.npy --margin 4", "margin must be under 4"},
      {"generate --recipe preimages -o f", "give one of sparse-robustness"},
      {"generate --recipe equivalence --epsilon 2 -o f", "its dials are depth"},
      {"generate --recipe equivalence --width 10,1 -o f", "--width: found '1'"},
      {"generate --recipe equivalence --width 10-20:0 -o f", "a range with a step"},
      {"generate --recipe equivalence --seed 0-999999999999 -o f", "which is the limit"},
      {"generate --recipe nearest-witness --width 10 -o f", "divide the width"},
      {"generate net.onnx --width 10 -o f", "belongs to --recipe"},
      {"ladder --recipe equivalence --width 8-9 --sat 1 --solver picosat --seconds 1: -o f",
       "only unsat"},
      {"ladder --recipe equivalence --unsat 1 --solver picosat --seconds 1: -o f",
       "give one dial a list"}};
  for (const auto& [command, cause] : cases) {
    EXPECT_THAT(scratch.run(fmt::format("bnnbench {}", command)).err, HasSubstr(cause)) << command;
    EXPECT_FALSE(scratch.has("n.onnx") || scratch.has("f")) << command;
  }
}

TEST_F(Bnnbench, SolversConfirmEachRecipesAnswer) {
  succeed(
      R"(make() { bnnbench generate --answer-limit 0 --compression none --seed 0-2 --recipe "$@"; }
make sparse-robustness --width 20,30 --depth 1,2 --epsilon 1,2 --fan-in 3 -o f
make global-robustness --width 9-10 -o f
make equivalence --width 8 --depth 1,2 --fan-in 3,5 -o f
make preimage --width 24 --margin 0,2 -o f
make rare-witness --width 24 --epsilon 6 -o f
bnnbench run f --solver 'cadical -q'
make nearest-witness --width 12 --fan-in 4,6 --format opb -o g; bnnbench run g --name clasp --solver 'sh clasp.sh'
make preimage-count --width 7,8 --depth 1,2 -o h; bnnbench run h --solver 'picosat --all -n')");
  EXPECT_THAT(statuses("f", "cadical -q"), ElementsAre("solved"));
  EXPECT_THAT(statuses("g", "clasp"), ElementsAre("solved"));
  EXPECT_THAT(statuses("h", "picosat --all -n"), ElementsAre("solved"));
  EXPECT_EQ(distinct_cells(rows("f/manifest.csv"), "recipe").size(), 5);
  EXPECT_THAT(rows_with(rows("f/left-out.csv"), "recipe", "equivalence"), testing::IsEmpty());
  EXPECT_THAT(distinct_cells(rows("g/results.csv"), "cost"), ElementsAre("6"));
  EXPECT_THAT(distinct_cells(rows("h/results.csv"), "count"), ElementsAre("64", "128"));
  EXPECT_THAT(scratch.read("g/description-draft.md"),
              testing::AllOf(HasSubstr("## The objective"), HasSubstr("A dedicated method")));
}

TEST_F(Bnnbench, TheManifestSaysHowEasyAnInstanceIs) {
  succeed(R"(bnnbench network --layers 16,12,5,9,2 -o small.onnx
bnnbench generate small.onnx --range 0:1 --property inversion --target 1 -o f
bnnbench generate --recipe preimage --width 60 --depth 1 -o g)");
  const Row dense = rows("f/manifest.csv").at(0), rare = rows("g/manifest.csv").at(0);
  const std::string json =
      scratch.run("bnnsolve small.onnx --range 0:1 --property inversion --target 1 --count --json")
          .out;
  const double count =
      std::stod(json.substr(json.find_first_of("0123456789", json.find("\"count\""))));
  EXPECT_NEAR(cell_value(dense, "witness_density"), count / (1 << 16), 0.05);
  EXPECT_EQ(cell(dense, "narrowest_cut"), "5");
  EXPECT_NE(cell(dense, "bnnsolve_seconds"), "");
  ASSERT_THAT(cell(rare, "witness_density"), testing::StartsWith("<"));
  EXPECT_LT(std::stod(cell(rare, "witness_density").substr(1)), 1e-6);
  EXPECT_EQ(cell(rare, "narrowest_cut"), "60");
  EXPECT_THAT(scratch.read("f/description-draft.md"),
              HasSubstr("In 1 of 1 instances it has at most"));
}

TEST_F(Bnnbench, EachSubmissionHasTwentyInstancesWithKnownAnswers) {
  for (const std::string competition : {"sat", "maxsat", "pb", "counting"}) {
    succeed(fmt::format(
        "bnnbench submission --competition {0} --answer-limit 0 --compression zst -o {0}",
        competition));
    const Rows manifest = rows(competition + "/manifest.csv");
    EXPECT_EQ(manifest.size(), 20) << competition;
    EXPECT_THAT(rows_with(manifest, "answer", "unknown"), testing::IsEmpty());
  }
  EXPECT_EQ(rows_with(rows("sat/manifest.csv"), "answer", "unsat").size(), 10);
}

TEST_F(Bnnbench, CommentsHoldNoUserTextAndSolversReadPastThem) {
  succeed(R"(mv net.onnx 'net --quiet.onnx'
bnnbench generate ./net*.onnx --image set.csv --index 0-1 --epsilon 8 --format cnf,opb,ilp --comments --compression none -o f
bnnbench run f --format cnf --name a --solver cadical
bnnbench run f --format opb --name a --solver 'sh clasp.sh'
bnnbench run f --format ilp --name a --solver 'cbc {} solve solution {out}')");
  EXPECT_THAT(statuses("f", "a"), ElementsAre("solved"));
  for (const Row& row : rows("f/manifest.csv")) {
    const std::string formula = scratch.read("f/" + cell(row, "file"));
    EXPECT_THAT(formula, testing::AllOf(HasSubstr("bnnbench"), testing::Not(HasSubstr("quiet"))));
    EXPECT_EQ(std::to_string(formula.size()), cell(row, "bytes"));
    EXPECT_EQ(formula.starts_with("* #variable="), cell(row, "format") == "opb");
  }
}

TEST_F(Bnnbench, AnyNumberMayBeAListOrALaddersDial) {
  scratch.write("list.csv", "model,margin\nsmall.onnx,\"1,3\"\n");
  const std::string global = " --range 0:1 --property global-robustness --norm 0 --epsilon 1 ";
  succeed(
      "bnnbench network --layers 10,20,2 --fan-in 3,all -o small.onnx\n"
      "bnnbench generate small.onnx --margin 9-1:4,2.5 --shuffle 1,2 --keep-all -o f" +
      global + "\nbnnbench generate list.csv --keep-all -o g" + global);
  EXPECT_THAT(distinct_cells(rows("f/manifest.csv"), "dials"),
              testing::UnorderedElementsAre("margin=1", "margin=2.5", "margin=5", "margin=9"));
  EXPECT_EQ(rows("f/manifest.csv").size(), 8);
  EXPECT_THAT(distinct_cells(rows("g/manifest.csv"), "dials"), ElementsAre("margin=1", "margin=3"));
  succeed(
      "bnnbench ladder small.onnx --margin 0-30 --dial margin --solver picosat --seconds 0:60 "
      "--sat 1 --unsat 1 -o h" +
      global);
  EXPECT_THAT(distinct_cells(rows("h/manifest.csv"), "answer"),
              testing::UnorderedElementsAre("sat", "unsat"));
}

TEST_F(Bnnbench, ALadderShowsEachProbeAndResumes) {
  // This solver is slow exactly on large formulas.
  scratch.write("solver.sh",
                "echo >>calls; [ $(wc -l <\"$1\") -le 3000 ] || sleep 1; picosat \"$1\"");
  const std::string ladder =
      "bnnbench ladder --recipe preimage --depth 1 --width 10-100:10 --solver 'sh solver.sh' "
      "--seconds 1:60 -o f --sat ";
  const std::string probes = succeed(ladder + "1").err;
  EXPECT_THAT(probes,
              testing::AllOf(HasSubstr("width10-"), HasSubstr("too easy"), HasSubstr("taken")));
  EXPECT_GT(cell_value(rows("f/manifest.csv").at(0), "constraints"), 2999);
  const std::string calls = scratch.read("calls");
  EXPECT_EQ(succeed(ladder + "1").err, probes);
  EXPECT_EQ(scratch.read("calls"), calls);
  succeed(ladder + "2");
  EXPECT_EQ(rows("f/manifest.csv").size(), 2);
}

}  // namespace
}  // namespace bnn::test
