#include <fmt/core.h>

#include <sstream>

#include "lib/encode/encode.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/onnx_chain.hpp"

namespace bnn::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class BnnProof : public WithFixtures {
 protected:
  // Unpacks a.tar, edits it, and packs it as b.tar.
  static std::string edited(const std::string& edit) {
    return "rm -rf x; mkdir x; tar xf a.tar -C x; (cd x; " + edit +
           "); tar cf b.tar -C x .; bnnproof check b.tar";
  }
  static std::string rehashed(const std::string& edit) {
    return edited(
        edit +
        "; find . -type f ! -name SHA256SUMS | xargs sha256sum >../sums; mv ../sums SHA256SUMS");
  }
  void expect_broken(const std::string& link, const std::string& command) const {
    expect_refusal(command, "the link '" + link + "' fails");
  }
};

TEST_F(BnnProof, OpensAnArchiveOfVersion1) {
  const Outcome outcome = run("bnnproof check archive-v1.tar.xz");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("proof     ok"), HasSubstr("witness   ok"),
                                 HasSubstr("is at L-infinity distance 7.")));
}

// Checking compares their wording and their network.opb, so this holds both as they are.
TEST_F(BnnProof, OpensArchivesOfVersion2) {
  for (const std::string name : {"archive-v2", "archive-v2-set"}) {
    EXPECT_THAT(expect_status(0, "bnnproof check --json " + name + ".tar.xz"),
                HasSubstr(R"("evidence":")"));
  }
}

TEST_F(BnnProof, PacksSolversProofsAndSolutions) {
  expect_status(0,
                "bnn2cnf $Q --epsilon 6 --encoding totalizer --no-simplify -o q.cnf --map q.json");
  std::vector<std::string> solvers = {"cadical q.cnf p", "cadical --no-binary q.cnf t; xz <t >p"};
  if (can_run("kissat")) solvers.emplace_back("kissat -f q.cnf p");
  for (const std::string& solver : solvers) {
    expect_status(
        0, solver + "; bnnproof check q.cnf p && bnnproof pack q.json --proof p -o a.tar.zst");
    EXPECT_THAT(expect_status(0, "mkdir -p far; cd far; bnnproof check - <../a.tar.zst"),
                HasSubstr("unsat: No input within L-infinity distance 6"));
  }
  expect_status(0,
                "bnnproof convert q.cnf p --text -o t.lrat && bnnproof pack q.json --proof t.lrat "
                "-o b.tar.zst && cmp a.tar.zst b.tar.zst");
  expect_refusal("head -c 40 t.lrat >cut; bnnproof pack q.json --proof cut -o c.tar", "cut off");
  expect_refusal("echo s UNSATISFIABLE | bnnproof pack q.json --solution - -o c.tar",
                 "needs --proof");
  expect_refusal("bnnproof pack q.json --proof p -o p", "overwrite");
  EXPECT_FALSE(scratch.has("c.tar"));

  expect_status(0, "bnnproof pack map-v1.json --solution map-v1.out -o s.tgz");
  EXPECT_THAT(expect_status(0, "bnnproof check s.tgz"), HasSubstr("sat: Some input"));
}

TEST_F(BnnProof, TheArchivesOwnInstructionsWork) {
  for (const std::string query :
       {"$Q --norm 0 --minimize", "$Q --epsilon 6 --proof p", "$Q --epsilon 6 --trust-compiler",
        "$Q --epsilon 7", "dense.onnx --image images.npy --epsilon 6",
        "dense.onnx --image images.npy --epsilon 6 --trust-compiler"}) {
    run("rm -rf a.tar x; bnnsolve " + query + " --archive a.tar");
    std::istringstream readme(expect_status(0, "mkdir x; tar xf a.tar -C x; cat x/README.txt"));
    int commands = 0;
    for (std::string line; std::getline(readme, line);) {
      const auto lacks = [&](const std::string& program) {
        return line.find(program) != std::string::npos && !can_run(program);
      };
      if (!line.starts_with("    ") || lacks("veripb") || lacks("cake_lpr")) continue;
      const std::string out =
          expect_status(0, "cd x; export CML_HEAP_SIZE=200 CML_STACK_SIZE=50\n" + line);
      if (line.ends_with(".lrat")) {
        EXPECT_THAT(out, HasSubstr("s VERIFIED"));
      }
      ++commands;
    }
    EXPECT_GE(commands, 1) << query;
  }
}

TEST_F(BnnProof, HoldsOnlyWhatTheClaimNeeds) {
  const std::string common = "README.txt SHA256SUMS image.npy manifest.json model/model.onnx ";
  EXPECT_EQ(expect_status(0, "bnnsolve $Q --epsilon 6 --archive a.tar >log; tar tf a.tar | xargs"),
            common + "network.opb proof.pbp spec.toml\n");
  EXPECT_THAT(expect_status(0, "tar xf a.tar; bnnproof check network.opb proof.pbp"),
              HasSubstr("s VERIFIED"));
  EXPECT_EQ(expect_status(0, "bnnsolve $Q --epsilon 7 --archive a.tar >log; tar tf a.tar | xargs"),
            common + "spec.toml witness.npy\n");
}

TEST_F(BnnProof, AnIndependentScriptWritesTheSameTranslation) {
  if (!can_run("oracle-python")) return;
  const auto compare = [&](const std::string& query, int label) {
    expect_status(0,
                  fmt::format("bnnsolve {} --epsilon 3 --label {} --archive a.tar; tar xf a.tar && "
                              "oracle-python \"$SOURCE\"/examples/network_opb.py model/model.onnx "
                              "image.npy {} 3 | cmp - network.opb",
                              query, label, label));
  };
  compare("$Q", std::stoi(expect_status(
                    0,
                    "bnnsolve $Q --epsilon 3 --archive a.tar >log; tar xOf a.tar spec.toml | "
                    "sed -n 's/^label = //p'")));
  if (!std::filesystem::exists(corpus_folder())) GTEST_SKIP() << "needs the corpus";
  compare(
      "\"$CORPUS\"/aaai18/mnist_back_image.onnx --knife-edge none --image "
      "\"$CORPUS\"/aaai18/images/mnist_back_image_73_label5.png",
      5);
}

TEST_F(BnnProof, PacksAShuffledInstance) {
  expect_status(0,
                "bnnbench generate $Q --epsilon 6 --encoding auto --shuffle 5 -o f >log 2>&1\n"
                "xz -fdc f/*.cnf.xz >q.cnf; cadical q.cnf p >log\n"
                "bnnproof pack f/*.json --proof p -o a.tar && "
                "tar xOf a.tar formula.cnf | cmp - q.cnf");
  EXPECT_THAT(expect_status(0, "bnnproof check a.tar"), HasSubstr("derives the CNF"));
}

TEST_F(BnnProof, ArchivesADataSet) {
  const std::string set = "bnnsolve dense.onnx --image images.npy --epsilon 2,7 ";
  const std::string rows = expect_status(0, set + "--json --archive a.tar --threads 2");
  expect_status(0, set + "--archive c.tar --threads 1 && cmp a.tar c.tar");
  const auto count = [&](const std::string& text) {
    return std::stoi(run("grep -cF '" + text + "' <<'END'\n" + rows + "END").out);
  };
  ASSERT_GT(count(R"("verdict":"unsat")"), 0);
  ASSERT_GT(count(R"("verdict":"sat")"), 0);
  EXPECT_EQ(count(R"("evidence":"proof")"), count(R"("verdict":"unsat")"));
  EXPECT_THAT(
      expect_status(0, "bnnproof check a.tar --json"),
      AllOf(HasSubstr(fmt::format(R"("robust":{},"witnesses":{})", count(R"("verdict":"unsat")"),
                                  count(R"("verdict":"sat")"))),
            HasSubstr("images are robust within L-infinity distance 2, and"),
            HasSubstr("images are robust within L-infinity distance 7, and")));
  EXPECT_EQ(expect_status(0, "tar tf a.tar | grep -c onnx"), "1\n");

  expect_broken("wording", rehashed("sed -i 's/At least /At least 1/' manifest.json README.txt"));
  expect_broken("wording", rehashed("sed -i 's/\"sat\"/\"unsat\"/' manifest.json"));
  expect_broken("wording", rehashed("sed -i 's/^epsilon = 2/epsilon = 1/' images/0-2/spec.toml"));
  expect_broken("wording", rehashed("sed -i 's|images/0-7/|images/0-2/|' manifest.json"));
  expect_refusal(rehashed("sed -i '$d' images/0-2/proof.pbp"), "for image 0");
  expect_broken("witness", rehashed("cp images/0-7/image.npy images/0-7/witness.npy"));
  expect_refusal(set + "--archive d.tar --resume rows.csv", "drop it or --resume");
}

TEST_F(BnnProof, ADataSetsClaimStatesItsQuestion) {
  const std::string set = "bnnsolve dense.onnx --image images.npy --epsilon 2 --archive a.tar ";
  expect_status(0, set + "--tolerance 900");
  EXPECT_THAT(
      expect_status(0, "bnnproof check a.tar"),
      AllOf(HasSubstr("3 of these 3 images have no witness"), HasSubstr("by more than 900")));
  expect_broken("wording", rehashed("sed -i 's/900/901/' images/0-2/spec.toml"));
  expect_status(0, set + "--property inversion --target 1");
  EXPECT_THAT(expect_status(0, "bnnproof check a.tar"), HasSubstr("gets class 1"));
  expect_status(0, "bnnsolve dense.onnx --image images.npy --minimize --archive a.tar");
  EXPECT_THAT(expect_status(0, "bnnproof check a.tar"),
              testing::ContainsRegex("For 3 it is the nearest, at L-infinity distance [3-7] to 7"));
}

TEST_F(BnnProof, ATablesArchiveHoldsEveryRadius) {
  scratch.write("f.cnf", "p cnf 2 2\n1 0\n2 0\n");
  scratch.write("t.csv", "name,low,high,step,epsilon,group\na,0,1,0.1,,\nb,0,1,0.1,0.1,\n");
  scratch.write("rows.csv", "a,b\n0.2,1\n0,0\n");
  expect_status(0,
                "cnf2bnn f.cnf -o f.onnx && bnnsolve f.onnx --features t.csv --image rows.csv "
                "--epsilon 1,4 --archive a.tar");
  EXPECT_THAT(expect_status(0, "bnnproof check a.tar --json"),
              HasSubstr(R"("queries":4,"robust":3,"witnesses":1)"));
}

// One rival class can draw level in just one case.
TEST_F(BnnProof, CertifiesASparseNetworkOfTheCorpus) {
  if (!std::filesystem::exists(corpus_folder())) GTEST_SKIP() << "needs the corpus";
  expect_status(
      20,
      "bnnsolve \"$CORPUS\"/sparse/ronval_mlp.onnx.gz --index 9038 --epsilon 12 --divide 255 "
      "--image \"$CORPUS\"/mnist/t10k-images-idx3-ubyte.gz --archive a.tar");
}

TEST_F(BnnProof, ChecksSeveralArchives) {
  expect_status(20, "bnnsolve $Q --epsilon 6 --archive a.tar.zst");
  EXPECT_THAT(expect_status(0, "bnnproof check a.tar.zst archive-v1.tar.xz"),
              testing::ContainsRegex("archive   a.tar.zst.*unsat: .*archive-v1.*optimum: "));
  const Outcome outcome = run("head -c 2000 a.tar.zst >b; bnnproof check b a.tar.zst b --json");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, testing::MatchesRegex(R"(\{"archive":"b","established":false,"error":[^)"
                                                 "\n]*\n"
                                                 R"(\{"archive":"a.tar.zst","established":true,[^)"
                                                 "\n]*\n"
                                                 R"(\{"archive":"b",[^)"
                                                 "\n]*\n"));
}

TEST_F(BnnProof, CertifiesOptima) {
  for (const auto& [norm, distance] : {std::pair("inf", "L-infinity distance 7."),
                                       {"0", "L0 distance 3."},
                                       {"1", "L1 distance 16."}}) {
    expect_status(30, fmt::format("bnnsolve $Q --norm {} --minimize --archive a.tar", norm));
    EXPECT_THAT(expect_status(0, "bnnproof check a.tar"),
                AllOf(HasSubstr("optimum: "), HasSubstr(distance)));
  }
  expect_broken("wording", rehashed("sed -i s/16/15/ manifest.json README.txt"));
  expect_status(30, "bnnsolve $Q --label 0 --minimize --archive z.tar");
  EXPECT_THAT(expect_status(0, "bnnproof check z.tar"), HasSubstr("distance 0."));

  expect_status(0,
                "bnn2cnf $Q --norm 2 --minimize --format wcnf-old -o q.wcnf --map q.json; clasp "
                "q.wcnf >q.out\n"
                "bnnsolve $Q --norm 2 --minimize --proof p.lrat\n"
                "bnnproof pack q.json --solution q.out --proof p.lrat -o o.tar && bnnproof pack "
                "q.json --solution q.out -o s.tar");
  EXPECT_THAT(expect_status(0, "bnnproof check o.tar"), HasSubstr("optimum: "));
  EXPECT_THAT(expect_status(0, "bnnproof check s.tar"), HasSubstr("sat: "));
}

TEST_F(BnnProof, ArchivesEveryProperty) {
  for (const auto& [status, query] : std::vector<std::pair<int, std::string>>{
           {20, "convolutional.onnx --image images.npy --index 1 --epsilon 1 --mask 5,6"},
           {10, "dense.onnx --property global-robustness --epsilon 1"},
           {10, "dense.onnx --property universal --image images.npy --epsilon 12 --rho 0.6"},
           {20, "dense.onnx --property universal --image images.npy --epsilon 2 --rho 1"},
           {10, "dense.onnx --property equivalence --other convolutional.onnx"},
           {20, "dense.onnx --property equivalence --other dense.onnx"},
           {20, "$Q --property inversion --target 0 --epsilon 6"}}) {
    expect_status(status, "bnnsolve " + query + " --archive a.tar");
    expect_status(0, "bnnproof check a.tar");
  }
}

// The first output is above the second by at most 0.0803, where both inputs are high.
TEST_F(BnnProof, ComparesRealOutputsOfTwoModels) {
  const auto model = [](const std::vector<float>& weights) {
    return OnnxChain({1, 2}).with("Sub", 0.5F).binarize().dense(1, weights).then("Sigmoid").bytes();
  };
  scratch.write("f.onnx", model({0.8123F, 0.3377F}));
  scratch.write("g.onnx", model({0.5F, 0.25F}));
  scratch.write("p.vnnlib", R"((vnnlib-version <2.0>)
(declare-network f (declare-input X float32 [1,2]) (declare-output Y float32 [1,1]))
(declare-network g (declare-input U float32 [1,2]) (declare-output V float32 [1,1]))
(assert (and (<= 0 X[0,0] 1) (<= 0 X[0,1] 1) (<= 0 U[0,0] 1) (<= 0 U[0,1] 1)))
(assert (and (== X[0,0] U[0,0]) (== X[0,1] U[0,1])))
(assert (> (- Y[0,0] V[0,0]) 0.085))
)");
  const std::string solve = "bnnsolve f.onnx --other g.onnx --archive a.tar ";
  expect_status(10, solve + "--property equivalence --range 0:1 --tolerance 0.08");
  for (const char* query : {"p.vnnlib", "--property equivalence --range 0:1 --tolerance 0.085"}) {
    expect_status(20, solve + query);
    EXPECT_THAT(expect_status(0, "bnnproof check a.tar"),
                HasSubstr("refutes the plain translation"));
  }
  expect_status(0,
                "tar xf a.tar; grep '^    bnnproof translate.*--windows' README.txt >go && sh go");
  expect_broken("network", rehashed("sed -i 's/\\[0,/[1,/g' windows.json"));
  expect_broken("network", rehashed("sed -i 's/\\[0,/[-1,/' windows.json"));
}

TEST_F(BnnProof, HoldsTheModelsSideFiles) {
  expect_status(20,
                "bnnsolve external.onnx --image images.npy --index 0 --epsilon 6 --archive a.tar");
  expect_status(0, "rm external.*; bnnproof check a.tar");
  expect_broken(
      "wording",
      rehashed("head -c 4 /dev/zero | dd of=model/external.data conv=notrunc status=none"));
}

TEST_F(BnnProof, TheSameInputsGiveTheSameBytes) {
  expect_status(20, "bnnsolve $Q --epsilon 6 --archive a.tar.gz --threads 1");
  expect_status(20, "bnnsolve $Q --epsilon 6 --archive c.tar --proof a.lrat --threads 1");
  expect_status(
      20,
      "mkdir d; cp images.npy d; gzip <dense.onnx >d/n.onnx.gz; cd d\n"
      "bnnsolve n.onnx.gz --image images.npy --index 0 --epsilon 6 --archive ../b.tar.gz");
  expect_status(20, "bnnsolve $Q --epsilon 6 --proof b.lrat --threads 2");
  expect_status(0, "cmp a.tar.gz b.tar.gz && cmp a.lrat b.lrat");
  expect_status(0, "bnn2cnf $Q --epsilon 6 | bnnproof check - a.lrat");
  if (!can_run("lrat-check")) return;
  EXPECT_THAT(run("bnnsolve $Q --epsilon 6 --proof t.lrat --text-proof; bnn2cnf $Q --epsilon 6 "
                  ">q.cnf; lrat-check q.cnf t.lrat")
                  .out,
              HasSubstr("c VERIFIED"));
}

TEST_F(BnnProof, NamesTheBrokenLink) {
  expect_status(30, "bnnsolve $Q --minimize --archive a.tar");
  expect_status(0, rehashed("true"));
  std::istringstream members(expect_status(0, "tar tf a.tar"));
  for (std::string name; std::getline(members, name);) {
    expect_broken("hashes",
                  edited("printf '~' | dd of=" + name + " bs=1 seek=20 conv=notrunc status=none"));
    expect_broken("hashes", edited("rm " + name));
    if (name != "SHA256SUMS") expect_refusal(rehashed("rm " + name), name);
  }
  expect_broken("hashes", edited("echo >extra"));
  expect_broken("proof", rehashed("sed -i '$d' proof.pbp"));
  expect_broken("proof", "bnnsolve $Q --epsilon 3 --archive other.tar >log; " +
                             rehashed("tar xf ../other.tar proof.pbp"));
  expect_broken("network", rehashed("tar xf ../other.tar proof.pbp network.opb"));
  expect_broken("network", rehashed("echo '>= 1 ;' >>network.opb"));
  expect_broken("wording", rehashed("cp ../convolutional.onnx model/model.onnx"));
  expect_broken("query", rehashed("mv image*.npy ../outside.npy; sed -i \"s|^image = .*|image = "
                                  "'$PWD/../outside.npy'|\" spec.toml"));
  expect_broken("wording", rehashed("sed -i 's/^epsilon = 6/epsilon = 60/' spec.toml"));
  expect_broken("witness", rehashed("cp image*.npy witness.npy"));
  expect_broken("wording", rehashed("sed -i 's/distance 7/distance 70/' README.txt"));
  expect_broken("manifest", rehashed("sed -i 's/\"version\": 2/\"version\": 3/' manifest.json"));

  for (const std::string options : {"", "--trust-compiler"}) {
    expect_status(20, "bnnsolve $Q --epsilon 6 --proof p --archive a.tar " + options);
    expect_broken("proof", rehashed("truncate -s -3 proof.lrat"));
    expect_broken("query", rehashed("sed -i 's/^epsilon = 6/epsilon = 60/' spec.toml"));
    expect_broken("formula", rehashed("printf 'p cnf 1 2\\n1 0\\n-1 0\\n' >formula.cnf; "
                                      "echo 3 0 1 2 0 >proof.lrat"));
  }
}

TEST_F(BnnProof, UnpacksNothingOutsideItsFolderOrPastItsLimit) {
  expect_status(20, "bnnsolve $Q --epsilon 6 --archive a.tar");
  const std::string check = "; mkdir -p tmp; TMPDIR=$PWD/tmp bnnproof check b.tar --max-mb 2";
  for (const char* addition :
       {"echo >f; tar rPf b.tar --transform 's|^f|../escaped|' f", "tar rPf b.tar \"$PWD/f\"",
        "ln -s .. link; tar rf b.tar link", "echo >spec.toml; tar rf b.tar spec.toml",
        "truncate -s 3M big; tar rSf b.tar big", "truncate -s 3000 b.tar", "cp dense.onnx b.tar"}) {
    expect_broken("members", "cp a.tar b.tar; " + std::string(addition) + check);
  }
  EXPECT_EQ(expect_status(0, "ls -A tmp"), "");
}

TEST_F(BnnProof, DecidesAfreshWhereAnEarlierFormulaCannotBeDerived) {
  EXPECT_THAT(expect_status(0, "bnnproof check archive-v1-knife-edge.tar.xz"),
              AllOf(HasSubstr("cannot derive it again"), HasSubstr("afresh    ok"),
                    HasSubstr("evidence  engine"), HasSubstr("claim     unsat: No input")));
  EXPECT_THAT(expect_status(2, "bnnproof check archive-v1-knife-edge.tar.xz --time-limit 0"),
              HasSubstr("claim     NOT ESTABLISHED"));
}

class OtherRevision : public BnnProof, public testing::WithParamInterface<const char*> {};
INSTANTIATE_TEST_SUITE_P(BnnProof, OtherRevision, testing::Values("", "--trust-compiler"));

TEST_P(OtherRevision, NeverStatesAFalseClaim) {
  expect_status(20, std::string("bnnsolve $Q --epsilon 6 --archive a.tar ") + GetParam());
  const std::string older = "sed -i -E 's/(_revision\": *)[0-9]*/\\199999/' *.json";
  EXPECT_THAT(expect_status(0, rehashed(older)), HasSubstr("evidence  proof"));
  expect_broken("proof", rehashed(older + "; truncate -s -9 proof.*"));
  // A radius at which there is a witness, everywhere but in the formula and its proof.
  const Outcome forged =
      run(rehashed("sed -i 's/epsilon = 6/epsilon = 7/' spec.toml; sed -i 's/\"budget\":"
                   "6/\"budget\":7/' *.json\n"
                   "sed -i 's/distance 6/distance 7/; s/6 in input/7 in input/; s/sees 6/sees 7/' "
                   "manifest.json README.txt; " +
                   older));
  EXPECT_EQ(forged.status, 1);
  EXPECT_THAT(forged.err, HasSubstr("the claim is false"));
  EXPECT_THAT(forged.out,
              AllOf(HasSubstr("claim     NOT ESTABLISHED"), testing::Not(HasSubstr("unsat:"))));
}

}  // namespace
}  // namespace bnn::test
