// Damaged files are errors, and sound ones are read as other programs read them.
#include <fmt/core.h>

#include "formats/image/write_image.hpp"
#include "tests/support/fixtures.hpp"

namespace bnn::test {
namespace {

using testing::HasSubstr;

class DamagedInput : public WithFixtures {
 protected:
  // The logits of these two networks are their inputs.
  std::string pixels(const std::string& colours, const std::string& image) const {
    const std::string line = expect_status(
        0, "bnninfo faults/pixels_" + colours + ".onnx.gz --predict --json --image " + image);
    return line.substr(std::min(line.find("logits"), line.size()));
  }

  void flip_bit(const std::string& name, std::ptrdiff_t position) const {
    std::string bytes = scratch.read(name);
    bytes[position < 0 ? std::ssize(bytes) + position : position] ^= 4;
    scratch.write(name, bytes);
  }

  // Thirteen pigeons in twelve holes, which no solver refutes soon.
  void write_hard_formula() const {
    constexpr int kHoles = 12;
    std::string clauses;
    for (int pigeon = 0; pigeon <= kHoles; ++pigeon) {
      for (int hole = 1; hole <= kHoles; ++hole)
        clauses += fmt::format("{} ", pigeon * kHoles + hole);
      clauses += "0\n";
      for (int earlier = 0; earlier < pigeon * kHoles; ++earlier) {
        clauses += fmt::format("-{} -{} 0\n", earlier + 1, pigeon * kHoles + earlier % kHoles + 1);
      }
    }
    scratch.write("hard.cnf",
                  fmt::format("p cnf {} {}\n{}", kHoles * (kHoles + 1),
                              std::count(clauses.begin(), clauses.end(), '\n'), clauses));
  }
};

TEST_F(DamagedInput, APictureWithAWrongChecksumIsRefused) {
  expect_refusal(
      "bnnsolve \"$SOURCE\"/examples/fashion.onnx --image faults/damaged.png --epsilon 1",
      "damaged");
}

TEST_F(DamagedInput, AnEarlyEntryOfADamagedGzipFileIsRefused) {
  scratch.write("many.npy", npy_bytes({20'000, 16}, Point(320'000, 7)));
  const std::string predict = "bnninfo dense.onnx --predict --index 0 --image ";
  expect_status(0, "gzip many.npy && " + predict + "many.npy.gz");
  flip_bit("many.npy.gz", -8);
  expect_refusal(predict + "many.npy.gz", "checksum");
  expect_refusal("cat many.npy.gz | " + predict + "-", "checksum");
  expect_refusal(predict + "faults/two_members_damaged.npy.gz", "checksum");
}

TEST_F(DamagedInput, TheChecksumAfterAnArchivesEndIsChecked) {
  expect_status(0, "(xz -dc archive-v1.tar.xz; head -c 1000000 /dev/zero) | gzip >a.tar.gz");
  EXPECT_NE(run("bnnproof check a.tar.gz").status, 1);
  flip_bit("a.tar.gz", -8);
  expect_refusal("bnnproof check a.tar.gz", "checksum");
}

TEST_F(DamagedInput, TheChecksumAfterAFormulasEndIsChecked) {
  scratch.write("f.cnf", "p cnf 1 2\n1 0\n-1 0\n%\n" + std::string(1'000'000, '\n'));
  expect_status(0, "echo 0 >proof; gzip f.cnf; bnnproof check f.cnf.gz proof");
  flip_bit("f.cnf.gz", -8);
  expect_refusal("bnnproof check f.cnf.gz proof", "checksum");
}

TEST_F(DamagedInput, OurZstdFilesCarryAChecksum) {
  EXPECT_THAT(expect_status(0, "bnn2cnf $Q --epsilon 7 -o q.cnf.zst && zstd -l q.cnf.zst"),
              HasSubstr("XXH64"));
}

TEST_F(DamagedInput, APackedArrayPastTheLimitIsRefusedByItsHeader) {
  const std::string header = "{'descr': '<f8', 'fortran_order': False, 'shape': (9000000, 16), }";
  scratch.write("huge.npy", std::string("\x93NUMPY\x01\0", 8) + static_cast<char>(header.size()) +
                                '\0' + header + std::string(1000, '\0'));
  expect_refusal("gzip huge.npy; bnninfo dense.onnx --predict --index 0 --image huge.npy.gz",
                 "limit of 1 GiB");
  scratch.write("long.npy", std::string("\x93NUMPY\x02\0\xFF\xFF\xFF\x7F", 12) + header);
  expect_refusal("gzip long.npy; bnninfo dense.onnx --predict --image long.npy.gz",
                 "length of its header");
}

TEST_F(DamagedInput, PicturesGivePillowsPixels) {
  int index = 0;
  for (const char* name :
       {"faults/chroma.jpg", "pictures/cmyk.jpg", "pictures/grey2.png", "pictures/rgb16.png",
        "pictures/maxval1000.ppm", "pictures/rgb565.bmp"}) {
    EXPECT_EQ(pixels("rgb", name),
              pixels("rgb", fmt::format("pictures/pillow.npy --index {}", index++)))
        << name;
  }
  scratch.write("trailing.jpg", scratch.read("faults/chroma.jpg") + "\xFF\xDA and more");
  EXPECT_EQ(pixels("rgb", "trailing.jpg"), pixels("rgb", "faults/chroma.jpg"));
}

TEST_F(DamagedInput, WhiteIsTheTopOfTheRange) {
  scratch.write("deep.pgm", "P5 16 16 65535\n" + std::string(512, '\xFF'));
  EXPECT_THAT(pixels("grey", "faults/maxval15.pgm"), HasSubstr("255"));
  for (const std::string name : {"faults/bw16.png", "deep.pgm"}) {
    EXPECT_THAT(pixels("grey", name + " --range 0:65535"), HasSubstr("65535"));
    EXPECT_THAT(pixels("grey", name), HasSubstr("255"));
  }
}

TEST_F(DamagedInput, ACountThatIsCutOffIsRefused) {
  expect_status(0, "bnn2cnf $Q --epsilon 7 --count -o q.cnf");
  for (const std::string count : {"5", "7"}) {
    scratch.write("cut", "s SATISFIABLE\nc\nc Models         : " + count);
    expect_refusal("cnf2witness q.cnf.json cut", "cut off");
  }
}

TEST_F(DamagedInput, RacingRunsLeaveAMatchingFormulaAndMap) {
  expect_status(0, R"(for round in $(seq 20); do
    for epsilon in 7 20 40 90; do bnn2cnf $Q --epsilon $epsilon -o q.cnf & done
    wait
    grep -q $(sha256sum <q.cnf | cut -c 1-64) q.cnf.json || exit 1
  done)");
}

TEST_F(DamagedInput, TheLogOfAnotherFormulaIsRefused) {
  expect_status(0, "bnn2cnf $Q --epsilon 6 -o near.cnf && bnn2cnf $Q --epsilon 40 -o far.cnf");
  for (const std::string solver : {"cadical", "cryptominisat5"}) {
    expect_status(20, solver + " near.cnf >near.log; cnf2witness near.cnf.json near.log");
    expect_refusal("cnf2witness far.cnf.json near.log", "for another formula");
    expect_refusal("bnnproof pack far.cnf.json --solution near.log -o a.tar",
                   "for another formula");
  }
}

TEST_F(DamagedInput, ASolversChatterTakesNoMemory) {
  expect_status(20,
                "ulimit -v 400000; bnnsolve $Q --epsilon 6 --threads 1 "
                "--solver 'printf c%2s; head -c 400M /dev/zero; echo; picosat'");
}

TEST_F(DamagedInput, ASolverThatGivesUpLeavesTheQueryUnknown) {
  write_hard_formula();
  for (const std::string solver :
       {"cryptominisat5 --maxconfl 0", "clasp --time-limit=1", "timeout 0.1 minisat"}) {
    EXPECT_THAT(expect_status(0, "bnnsolve $Q --epsilon 7 --solver '" + solver + " hard.cnf #'"),
                HasSubstr("unknown"));
  }
  expect_refusal("bnnsolve $Q --epsilon 7 --solver 'clasp missing.cnf #'", "exit code");
  EXPECT_THAT(expect_status(0, R"(bnn2cnf $Q --epsilon 7 -o q.cnf
    printf 'c caught signal 15 (SIGTERM)\nc raising signal 15 (SIGTERM)\n' | cnf2witness q.cnf.json)"),
              HasSubstr("unknown"));
}

}  // namespace
}  // namespace bnn::test
