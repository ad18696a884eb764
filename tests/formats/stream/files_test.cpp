#include <gmock/gmock.h>
#include <sys/stat.h>

#include <csignal>
#include <thread>

#include "formats/stream/compression.hpp"
#include "formats/stream/csv.hpp"
#include "formats/stream/digest.hpp"
#include "formats/stream/input.hpp"
#include "formats/stream/output.hpp"
#include "formats/stream/text.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/refusal.hpp"

namespace bnn::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

std::string numbered_lines() {
  std::string text;
  for (int line = 0; line < 30000; ++line) text += std::to_string(line * 7919 % 10007) + " 0\n";
  return text;
}

TEST(Files, CompressionAgreesWithTheStandardTools) {
  const Scratch scratch;
  const std::string text = numbered_lines();
  scratch.write("plain", text);
  for (const auto& [ending, tool] :
       {std::pair{"gz", "gzip"}, {"xz", "xz"}, {"zst", "zstd"}, {"bz2", "bzip2"}}) {
    const std::string name = std::string("a.cnf.") + ending;
    OutputFile file(scratch / name);
    file.write(text.substr(0, 10));
    file.write(text.substr(10));
    file.commit();
    EXPECT_EQ(format_ending(name), ".cnf");
    EXPECT_EQ(
        scratch.run(fmt::format("{0} -dc {1} | cmp - plain && {0} -c plain >theirs", tool, name))
            .status,
        0);
    EXPECT_EQ(read_file(scratch / "theirs", text.size()), text);
    EXPECT_THAT(refusal([&] { read_file(scratch / name, text.size() - 1); }), HasSubstr("limit"));

    const std::string packed = scratch.read(name);
    scratch.write("cut", packed.substr(0, packed.size() - 20));
    EXPECT_THAT(refusal([&] { read_file(scratch / "cut", 1 << 20); }), HasSubstr("cut off"))
        << tool;
    write_file(scratch / name, "");
    EXPECT_EQ(read_file(scratch / name, 100), "");
  }
  EXPECT_EQ(scratch.read("a.cnf.gz").substr(4, 4), std::string(4, '\0')) << "a timestamp";
}

TEST(Files, AGzipMemberMayBreakOffAnywhere) {
  const Scratch scratch;
  const std::string text = numbered_lines().substr(0, 500);
  scratch.write("plain", text);
  // With the file's name in the header, and bgzip's extra field before that.
  std::string packed = scratch.run("gzip -c plain").out;
  packed[3] |= 4;
  packed.insert(10, std::string("\6\0BC\2\0\0\0", 8));
  const std::string joined = packed + packed;
  for (std::size_t piece = 1; piece <= joined.size(); ++piece) {
    const std::unique_ptr<Codec> codec = compression_starting(packed)->unpacker();
    std::string content(2 * text.size(), '\0');
    std::span<char> room = content;
    std::size_t used = 0;
    Codec::Status status = Codec::Status::More;
    while (status == Codec::Status::More && used < joined.size()) {
      std::string_view input = std::string_view(joined).substr(used, piece);
      status = codec->step(input, room, false);
      used = input.data() - joined.data();
    }
    ASSERT_EQ(status, Codec::Status::End) << piece;
    ASSERT_EQ(used, packed.size()) << piece;
    ASSERT_EQ(std::string(content.data(), room.data()), text) << piece;
  }
}

TEST(Files, UnreadableInputsAreNamed) {
  const Scratch scratch;
  EXPECT_EQ(read_file(scratch.write("empty", ""), 10), "");
  EXPECT_THAT(refusal([&] { read_file(scratch / "gone", 10); }), HasSubstr("gone: cannot read"));
  EXPECT_THAT(refusal([&] { read_file(scratch / "", 10); }), HasSubstr("is a folder"));
}

TEST(Files, AnUnfinishedFileLeavesTheEarlierOneAndNothingElse) {
  const Scratch scratch;
  scratch.write("out.gz", "earlier");
  OutputFile(scratch / "out.gz").write(numbered_lines());
  const auto write_and_die = [&] {
    OutputFile file(scratch / "out.gz");
    file.write(numbered_lines());
    file.finish();
    std::raise(SIGKILL);
  };
  EXPECT_EXIT(write_and_die(), testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(scratch.run("ls -A; cat out.gz").out, "out.gz\nearlier");
}

TEST(Files, WritesThroughLinksAndIntoPipes) {
  const Scratch scratch;
  scratch.run("mkdir sub; ln -s ../real sub/link; ln -s /dev/full full.xz; mkfifo pipe");
  write_file(scratch / "sub/link", "one");
  chmod((scratch / "real").c_str(), 0640);
  write_file(scratch / "sub/link", "two");
  EXPECT_EQ(scratch.run("test -L sub/link && cat real && stat -c %a real").out, "two640\n");

  std::thread writer([&] { write_file(scratch / "pipe", "piped"); });
  EXPECT_EQ(read_file(scratch / "pipe", 100), "piped");
  writer.join();

  write_file("/dev/null", "nothing");
  for (const fs::path& full : {fs::path("/dev/full"), scratch / "full.xz"}) {
    EXPECT_THAT(refusal([&] { write_file(full, "x"); }), HasSubstr("No space left"));
  }
  EXPECT_THAT(refusal([&] { write_file(scratch / "no/file", "x"); }), HasSubstr("No such file"));
  EXPECT_THAT(refusal([&] { write_file(scratch / "sub", "x"); }), HasSubstr("Is a directory"));
}

TEST(Files, OutputsMayBeNeitherInputsNorEachOther) {
  const Scratch scratch;
  scratch.run("touch in; ln in hard; ln -s in soft; ln -s new dangling");
  const auto check = [&](const fs::path& first, const fs::path& second) {
    return refusal([&] {
      refuse_overwriting(std::vector{first, second}, std::vector{scratch / "in"});
    });
  };
  for (const char* name : {"in", "./in", "hard", "soft"}) {
    EXPECT_THAT(check(scratch / name, ""), HasSubstr("overwrite an input"));
  }
  EXPECT_THAT(check(scratch / "new", scratch / "dangling"), HasSubstr("two outputs"));
  EXPECT_EQ(check(scratch / "new", scratch / "other"), "accepted");
  EXPECT_EQ(check("/dev/null", "/dev/null"), "accepted");
}

TEST(Digest, MatchesThePublishedVectors) {
  EXPECT_EQ(sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  Digest md5(Digest::Kind::Md5);
  md5.write("a");
  md5.write("bc");
  EXPECT_EQ(md5.finish(), "900150983cd24fb0d6963f7d28e17f72");
}

TEST(Csv, TextStaysTextAndComesBack) {
  const std::vector<std::string> fields = {"=1+1", "a \"b\", c", " x ", "two\nlines",
                                           "-3",   "'q",         "@x",  ""};
  const std::string line = csv_line(fields);
  EXPECT_EQ(line, "'=1+1,\"a \"\"b\"\", c\",\" x \",\"two\nlines\",-3,''q,'@x,\n");
  const std::string text = "\xEF\xBB\xBF,,\r\n" + line + "last";
  CsvReader reader(text, "t.csv");
  std::vector<std::string> read;
  ASSERT_TRUE(reader.next(read));
  for (std::string& field : read) field = csv_text(field);
  EXPECT_EQ(read, fields);
  ASSERT_TRUE(reader.next(read));
  EXPECT_EQ(reader.line(), 4);
  EXPECT_FALSE(reader.next(read));
  EXPECT_THAT(refusal([&] { CsvReader("\"b", "t.csv").next(read); }), HasSubstr("never closed"));
}

TEST(Text, NumbersAreWholeTextsAndFinite) {
  EXPECT_EQ(parse_number("+1.5e2"), 150);
  for (const char* text : {"", "1x", "nan", "inf", "1e999", "+-1", "0x10"}) {
    EXPECT_FALSE(parse_number(text)) << text;
  }
  EXPECT_FALSE(parse_integer("9223372036854775808"));
}

// Some bytes, such as gzip's timestamp, change nothing. Without its signature a file is a plain
// one.
TEST(Files, NoDamageToAPackedFileChangesItsContentUnnoticed) {
  const Scratch scratch;
  const std::string text = "a line, a line, and another line\n";
  scratch.write("plain", text);
  for (const auto& [ending, tool] :
       {std::pair{"gz", "gzip"}, {"xz", "xz"}, {"zst", "zstd"}, {"bz2", "bzip2"}}) {
    const std::string name = std::string("ours.") + ending;
    write_file(scratch / name, text);
    const std::string ours = scratch.read(name);
    const std::string joined = ours + scratch.run(fmt::format("{} -c plain", tool)).out;
    const auto reading = [&](const std::string& bytes) {
      std::string content;
      const std::string fault =
          refusal([&] { content = read_file(scratch.write("packed", bytes), 1000); });
      return fault.find("damaged") == std::string::npos ? content : "refused";
    };
    EXPECT_EQ(reading(joined), text + text) << tool;
    EXPECT_EQ(reading(joined + std::string(512, '\0')), text + text) << tool;
    for (std::size_t position = kSignatureBytes; position < joined.size(); ++position) {
      std::string damaged = joined;
      damaged[position] ^= 4;
      EXPECT_THAT(reading(damaged), testing::AnyOf("refused", text + text)) << tool << position;
      if (position == ours.size()) continue;
      EXPECT_EQ(reading(joined.substr(0, position)), "refused") << tool << position;
    }
  }
}

}  // namespace
}  // namespace bnn::test
