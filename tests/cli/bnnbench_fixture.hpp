#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/environment.hpp"
#include "tests/support/plain_network.hpp"
#include "tools/bnnbench/journal.hpp"

namespace bnn::test {

class Bnnbench : public testing::Test {
 protected:
  Bnnbench() {
    scratch.write("net.onnx", plain_onnx());
    scratch.write("set.csv", plain_images(6));
    // Debian's clasp does not know the end of OPB's header.
    scratch.write("clasp.sh", R"(sed '1s/ #equal.*//' "$1" | clasp)");
    // Two families are the same but for the engines' times.
    scratch.write("same", R"(for f in "$1" "$2"; do
  mkdir "$f.untimed"; cp -r "$f"/*.xz* "$f/models" "$f/figures" "$f/left-out.csv" "$f.untimed"
  sed 's/,[^,]*,[^,]*$//' "$f/manifest.csv" >"$f.untimed/manifest.csv"
done
diff -r "$1.untimed" "$2.untimed" && rm -r "$1.untimed" "$2.untimed")");
  }

  Outcome succeed(const std::string& command) const {
    Outcome outcome = scratch.run("set -e\n" + command);
    EXPECT_EQ(outcome.status, 0) << command << "\n" << outcome.err << outcome.out;
    return outcome;
  }
  Rows rows(const std::string& name) const { return read_rows(scratch / name); }
  std::vector<std::string> statuses(const std::string& family, const std::string& solver) const {
    return distinct_cells(rows_with(rows(family + "/results.csv"), "solver", solver), "status");
  }

  const Scratch scratch;
  const std::string generate = "bnnbench generate net.onnx --image set.csv --epsilon 0-2,8,9 ";
};

}  // namespace bnn::test
