// What all programs share: options, messages, and files that are whole or absent.
#include <gmock/gmock.h>

#include "tests/support/environment.hpp"
#include "tests/support/plain_network.hpp"

namespace bnn::test {
namespace {

using testing::HasSubstr;

class CommandLine : public testing::Test {
 protected:
  CommandLine() {
    scratch.write("net.onnx", plain_onnx({.hidden = 200}));
    scratch.write("in.csv", plain_images(1));
  }

  const Scratch scratch;
  const std::string compile = "bnn2cnf net.onnx --image in.csv --epsilon 9 ";
};

TEST_F(CommandLine, BadInputGivesOneLineAndLeavesFilesAlone) {
  scratch.write("q.cnf", "earlier");
  scratch.write("small.pgm", "P2 2 2 255 1 2 3 4");
  scratch.write("q.toml", "lable = 1");
  const std::string files = scratch.run("ls -A").out;
  for (const auto& [command, fault] : std::vector<std::pair<std::string, std::string>>{
           {"bnn2cnf", "usage: bnn2cnf MODEL"},
           {compile + "a.toml b.toml", "'b.toml' is one argument too many"},
           {compile + "--targte 1", "did you mean '--target'?"},
           {compile + "--mini", "did you mean '--minimize'?"},
           {compile + "--epsilon 2", "given twice"},
           {compile + "--label --count", "value is missing"},
           {compile + "--label", "--label"},
           {compile + "q.toml -o q.cnf", "did you mean 'label'?"},
           {compile + "--label 3 -o q.cnf", "from 0 to 2"},
           {"bnn2cnf net.onnx --image in.csv --epsilon 0.1 -o q.cnf", "give 26"},
           {"bnn2cnf net.onnx --image small.pgm --epsilon 1 -o q.cnf", "the model takes 4x4"},
           {"bnn2cnf net.onnx --image $'a\\nb' --epsilon 1", "a b: cannot read it"},
           {compile + "-o in.csv", "overwrite an input"},
           {compile + ">/dev/full", "No space left"},
           {compile + "-o q.cnf --map /dev/full", "No space left"},
           {"ulimit -f 8; " + compile + "-o q.cnf", "File too large"},
           {"bnn2cnf --help >/dev/full", "No space left"},
           {"bnninfo net.onnx >/dev/full", "No space left"},
           {"bnnbench genrate", "the commands are generate"}}) {
    const Outcome outcome = scratch.run(command);
    EXPECT_EQ(outcome.status, 1) << command;
    EXPECT_THAT(outcome.err, HasSubstr(fault));
    EXPECT_EQ(outcome.err.find('\n'), outcome.err.size() - 1) << outcome.err;
  }
  EXPECT_EQ(scratch.read("q.cnf"), "earlier");
  EXPECT_EQ(scratch.run("ls -A").out, files);
}

TEST_F(CommandLine, NegativeValuesAreValues) {
  const Outcome outcome = scratch.run(compile + "--mean -0.25 --range -1:200 -o a.cnf && " +
                                      compile + "--mean=-0.25 --range=-1:200 | cmp - a.cnf");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST_F(CommandLine, AClosedPipeEndsQuietly) {
  const Outcome outcome = scratch.run(compile + "--encoding sequential | head -c 5");
  EXPECT_EQ(outcome.out, "p cnf");
  EXPECT_EQ(outcome.err, "");
}

TEST_F(CommandLine, ManualAndCompletionComeFromTheOptionTable) {
  EXPECT_THAT(scratch.run("bnn2cnf --manual").out, HasSubstr("\\-\\-epsilon RADIUS"));
  const Outcome completed = scratch.run(R"(source <(bnnbench --completion)
    COMP_WORDS=(bnnbench run --mem) COMP_CWORD=2; _bnnbench; echo "${COMPREPLY[@]}"
    COMP_WORDS=(bnnbench r) COMP_CWORD=1; _bnnbench; echo "${COMPREPLY[@]}")");
  EXPECT_EQ(completed.out, "--memory-limit\nrun report\n");
}

TEST_F(CommandLine, TheDocsNameEveryQueryOption) {
  const Outcome missing = scratch.run(R"(
    options=$(bnn2cnf --help | sed -n '/^Query/,/^$/s/^  --\([a-z-]*\).*/\1/p')
    for name in ${options:-none}; do grep -q "\`$name\`" "$SOURCE/docs/options.md" || echo $name; done)");
  EXPECT_EQ(missing.out, "");
}

}  // namespace
}  // namespace bnn::test
