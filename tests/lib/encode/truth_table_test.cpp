#include "lib/encode/truth_table.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace bnn::test {
namespace {

bool holds_at(const std::vector<Lit>& conjunction, int pattern) {
  return std::all_of(conjunction.begin(), conjunction.end(), [&](Lit lit) {
    return ((pattern >> (lit.var().number - 1) & 1) != 0) != lit.negated();
  });
}

TEST(TruthTable, CoversAreExactAndPrime) {
  std::mt19937 random(6);
  for (int round = 0; round < 30; ++round) {
    const int variables = 1 + round % 8;
    Support support;
    for (Var var{1}; var.number <= variables; ++var.number) support.push_back(var);
    TruthTable table = variable_table(0, support);
    std::vector<bool> values(1 << variables);
    std::generate(values.begin(), values.end(), [&] { return random() % 4 <= round % 3; });
    for (std::size_t word = 0; word < table.size(); ++word) {
      table[word] = 0;
      for (int bit = 0; bit < 64; ++bit) {
        if (values[(64 * word + bit) % values.size()]) table[word] |= std::uint64_t{1} << bit;
      }
    }
    const auto implies_function = [&](const std::vector<Lit>& conjunction) {
      for (int pattern = 0; pattern < std::ssize(values); ++pattern) {
        if (!values[pattern] && holds_at(conjunction, pattern)) return false;
      }
      return true;
    };
    const Cover cover = prime_cover(table, support, SIZE_MAX).value();
    for (int pattern = 0; pattern < std::ssize(values); ++pattern) {
      const auto holds = [&](const auto& conjunction) { return holds_at(conjunction, pattern); };
      ASSERT_EQ(std::any_of(cover.begin(), cover.end(), holds), values[pattern]);
    }
    for (const std::vector<Lit>& conjunction : cover) {
      for (const Lit dropped : conjunction) {
        std::vector<Lit> shorter = conjunction;
        std::erase(shorter, dropped);
        ASSERT_FALSE(implies_function(shorter));
      }
    }
    EXPECT_EQ(prime_cover(table, support, cover.size()), cover);
    EXPECT_TRUE(cover.empty() || !prime_cover(table, support, cover.size() - 1));
  }
}

}  // namespace
}  // namespace bnn::test
