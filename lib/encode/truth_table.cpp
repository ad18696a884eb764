#include "lib/encode/truth_table.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <type_traits>

namespace bnn {
namespace {

using Word = std::uint64_t;

constexpr int kWordVariables = 6;
constexpr std::array<Word, kWordVariables> kVariableWords = {
    0xAAAAAAAAAAAAAAAA, 0xCCCCCCCCCCCCCCCC, 0xF0F0F0F0F0F0F0F0,
    0xFF00FF00FF00FF00, 0xFFFF0000FFFF0000, 0xFFFFFFFF00000000};

Word word_of(bool value) { return value ? ~Word{0} : 0; }

bool is_always(Word table, bool value) { return table == word_of(value); }
bool is_always(const TruthTable& table, bool value) {
  return std::all_of(begin(table), end(table), [&](Word word) { return is_always(word, value); });
}

// The table with its last variable set.
Word cofactor(Word table, int last, bool value) {
  const int shift = 1 << last;
  const Word half = (value ? table >> shift : table) & ~kVariableWords[last];
  return half | half << shift;
}
TruthTable cofactor(const TruthTable& table, int /*last*/, bool value) {
  const std::size_t half = table.size() / 2;
  return {&table[value ? half : 0], half};
}

Word from_cofactors(Word low, Word high, int last) {
  return (low & ~kVariableWords[last]) | (high & kVariableWords[last]);
}
TruthTable from_cofactors(const TruthTable& low, const TruthTable& high, int /*last*/) {
  TruthTable table(2 * low.size());
  std::copy(begin(high), end(high), std::copy(begin(low), end(low), begin(table)));
  return table;
}

// The irredundant sum of products of Morreale (1970) and Minato (1992).
struct CoverFinder {
  const Support& support;
  std::size_t most;
  std::vector<Lit> path;
  Cover cover;

  // Covers all of `needed` and no more than `allowed`, and gives what it covered.
  template <typename Table>
  Table find(const Table& needed, const Table& allowed, int variables) {
    if constexpr (std::is_same_v<Table, TruthTable>) {
      if (variables <= kWordVariables) return Table(find(needed[0], allowed[0], variables), 1);
    }
    if (is_always(needed, false) || cover.size() > most) return needed;
    if (is_always(allowed, true)) {
      cover.push_back(path);
      return allowed;
    }
    const int last = variables - 1;
    const std::array limits{cofactor(allowed, last, false), cofactor(allowed, last, true)};
    std::array<Table, 2> covered{}, left{};
    for (const int side : {0, 1}) {
      const Table here = cofactor(needed, last, side == 1);
      path.push_back(Lit(support[last]) ^ (side == 0));
      covered[side] = find<Table>(here & ~limits[1 - side], limits[side], last);
      path.pop_back();
      left[side] = here & ~covered[side];
    }
    const auto on_both = find<Table>(left[0] | left[1], limits[0] & limits[1], last);
    return from_cofactors(covered[0] | on_both, covered[1] | on_both, last);
  }
};

}  // namespace

TruthTable variable_table(int index, const Support& support) {
  TruthTable table(std::max(1, 1 << support.size() >> kWordVariables));
  for (std::size_t word = 0; word < table.size(); ++word) {
    table[word] = index < kWordVariables ? kVariableWords[index]
                                         : word_of((word >> (index - kWordVariables) & 1) != 0);
  }
  return table;
}

// 64 sums at once, one word for each place. They start so high that the bound carries out.
TruthTable threshold_table(std::span<const Term> terms, std::span<const TruthTable* const> operands,
                           std::int64_t bound) {
  Word total = 0;
  for (const Term& term : terms) total += term.weight;
  const int places = static_cast<int>(std::bit_width(total));
  const Word start = (Word{1} << places) - bound;
  TruthTable table(operands.front()->size());
  std::array<Word, 64> sums{};
  for (std::size_t word = 0; word < table.size(); ++word) {
    for (int place = 0; place <= places; ++place) sums[place] = word_of((start >> place & 1) != 0);
    for (std::size_t i = 0; i < terms.size(); ++i) {
      for (Word weight = terms[i].weight; weight != 0; weight &= weight - 1) {
        Word carry = (*operands[i])[word] ^ word_of(terms[i].lit.negated());
        for (int place = std::countr_zero(weight); place <= places; ++place) {
          sums[place] ^= carry;
          carry &= ~sums[place];
        }
      }
    }
    table[word] = sums[places];
  }
  return table;
}

std::optional<Cover> prime_cover(const TruthTable& table, const Support& support,
                                 std::size_t most) {
  CoverFinder finder{support, most};
  finder.find(table, table, static_cast<int>(support.size()));
  if (finder.cover.size() > most) return std::nullopt;
  return std::move(finder.cover);
}

}  // namespace bnn
