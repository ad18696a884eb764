// Bit-sliced evaluation. A signal is a vector with one bit for each point, and a sum is a stack of
// such vectors, built with carry-save adders and as tall as its largest value needs, so nothing
// can overflow. The points of a batch lie close together, so most of the work can be left out:
// signals that are constant across the batch fold into the thresholds, and a gate is skipped when
// its threshold is farther away than the varying inputs, or the most flips in any lane, can go.
#include <algorithm>
#include <bit>

#include "lib/search/enumerate/sliced_evaluator.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lib/search/enumerate/sliced_evaluator_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

#include "lib/search/enumerate/counter-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bnn::search::HWY_NAMESPACE {

using Signals = SlicedEvaluator::Signals;

// Takes the lanes in the next free slot as the variable's values, negated if asked.
HWY_INLINE void publish(Signals& signals, Var var, bool negate) {
  Lanes* const slot = signals.free_slot;
  int sampled = 0;
  for (const int word : {1, 10, 21, 30}) sampled += std::popcount(slot->words[word]);
  const bool mostly_set = sampled > 128;
  signals.usual[var.number] = mostly_set != negate ? 1 : 0;
  const Word usual = spread(mostly_set);
  Word any = spread(false);
  for (int at = 0; at < kLaneWords; at += step()) {
    const Word flips = hn::Xor(load(slot[0], at), usual);
    store(flips, slot[0], at);
    store(hn::Not(flips), slot[1], at);
    any = hn::Or(any, flips);
  }
  const bool varies = !is_empty(any);
  signals.slots[var.number] = varies ? slot : nullptr;
  signals.free_slot += varies ? 2 : 0;
}

// Evaluates the blocks in turn.
class BlockRunner {
 public:
  explicit BlockRunner(Signals& signals) : signals_(signals), circuit_(signals.circuit) {}

  void run(const SlicedCircuit::Layout& layout) {
    words_ = layout.words;
    varying_count_ = gather(layout.block->inputs);
    most_flips_ = varying_count_;
    constexpr int kWorthCounting = 4;
    counted_ = layout.last_row - layout.first_row >= kWorthCounting;
    if (counted_) count_flips();
    for (auto row = layout.first_row; row < layout.last_row; ++row) run_row(circuit_.rows[row]);
  }

 private:
  // What a row's operands add: the constant ones, and the varying ones that usually hold or fail.
  struct Parts {
    std::int64_t constant = 0, falling = 0, rising = 0;
  };

  int gather(const std::vector<BlockInput>& inputs) {
    int varying_count = 0;
    for (int word = 0; word < words_; ++word) {
      std::uint64_t usual = 0;
      std::uint64_t varying = 0;
      for (int i = std::min<int>(inputs.size(), 64 * word + 64) - 1; i >= 64 * word; --i) {
        const Lit lit = inputs[i].lit;
        const Lanes* const slot = signals_.input_slots[i] = signals_.slots[lit.var().number];
        usual = 2 * usual + (signals_.usual[lit.var().number] ^ (lit.code() & 1));
        varying = 2 * varying + (slot != nullptr ? 1 : 0);
      }
      signals_.usual_mask[word] = usual;
      signals_.varying_mask[word] = varying;
      varying_count += std::popcount(varying);
    }
    return varying_count;
  }

  const Lanes** add_operands(const Lanes** end, int word, std::uint64_t mask, bool complement) {
    const Lanes* const* const slots = &signals_.input_slots[64 * word];
    for (; mask != 0; mask &= mask - 1) *end++ = slots[std::countr_zero(mask)] + complement;
    return end;
  }

  void count_flips() {
    const Lanes** end = signals_.operands.data();
    for (int word = 0; word < words_; ++word) {
      end = add_operands(end, word, signals_.varying_mask[word], false);
    }
    flips_.clear(varying_count_);
    flips_.add(0, signals_.operands.data(), end);
    most_flips_ = flips_.trim_to_largest();
  }

  std::uint64_t usually_holding(const SlicedCircuit::Row& row, int word) const {
    return signals_.usual_mask[word] ^ circuit_.masks[row.negative + word];
  }

  Parts parts_of(const SlicedCircuit::Row& row) const {
    Parts parts;
    for (auto index = row.first_digit; index < row.last_digit; ++index) {
      const SlicedCircuit::Digit digit = circuit_.digits[index];
      std::int64_t holding = 0, falling = 0, varying = 0;
      for (int word = 0; word < words_; ++word) {
        const std::uint64_t mask = circuit_.masks[digit.mask + word];
        const std::uint64_t holds = usually_holding(row, word) & mask;
        holding += std::popcount(holds);
        falling += std::popcount(holds & signals_.varying_mask[word]);
        varying += std::popcount(mask & signals_.varying_mask[word]);
      }
      parts.constant += (holding - falling) << digit.shift;
      parts.falling += falling << digit.shift;
      parts.rising += (varying - falling) << digit.shift;
    }
    return parts;
  }

  // Sets sum_ to the sum of the varying operands plus the offset that it returns.
  std::int64_t add_up(const SlicedCircuit::Row& row, const Parts& parts) {
    if (row.uniform && counted_) return add_up_smaller_side(row, parts);
    sum_.clear(parts.falling + parts.rising);
    for (auto index = row.first_digit; index < row.last_digit; ++index) {
      const SlicedCircuit::Digit digit = circuit_.digits[index];
      const Lanes** end = signals_.operands.data();
      for (int word = 0; word < words_; ++word) {
        const std::uint64_t mask = circuit_.masks[digit.mask + word] & signals_.varying_mask[word];
        end = add_operands(end, word, mask & usually_holding(row, word), true);
        end = add_operands(end, word, mask & ~usually_holding(row, word), false);
      }
      sum_.add(digit.shift, signals_.operands.data(), end);
    }
    return 0;
  }

  // Rises minus falls is twice the rises minus all flips, or all flips minus twice the falls. The
  // flips are counted once for the block, so each row adds up at most half of its operands.
  std::int64_t add_up_smaller_side(const SlicedCircuit::Row& row, const Parts& parts) {
    const bool falls = parts.falling < parts.rising;
    const Lanes** end = signals_.operands.data();
    for (int word = 0; word < words_; ++word) {
      const std::uint64_t side = falls ? usually_holding(row, word) : ~usually_holding(row, word);
      end = add_operands(end, word, side & signals_.varying_mask[word], falls);
    }
    sum_.start_from(flips_, !falls, flips_.capacity() + 2 * std::min(parts.falling, parts.rising));
    sum_.add(1, signals_.operands.data(), end);
    return falls ? parts.falling : flips_.capacity() - parts.falling;
  }

  void run_row(const SlicedCircuit::Row& row) {
    const Parts parts = parts_of(row);
    std::int64_t reach = 0;
    if (__builtin_mul_overflow(most_flips_, row.largest, &reach)) reach = INT64_MAX;
    const std::int64_t low = parts.falling - std::min(parts.falling, reach);
    const std::int64_t high = parts.falling + std::min(parts.rising, reach);
    std::optional<std::int64_t> offset;
    for (auto index = row.first_threshold; index < row.last_threshold; ++index) {
      const Var out = circuit_.thresholds[index].out;
      const std::int64_t needed = circuit_.thresholds[index].needed - parts.constant;
      if (needed <= low || needed > high) {
        signals_.usual[out.number] = needed <= low ? 1 : 0;
        signals_.slots[out.number] = nullptr;
        continue;
      }
      if (!offset) offset = add_up(row, parts);
      sum_.at_least(needed + *offset, *signals_.free_slot);
      publish(signals_, out, false);
    }
  }

  Signals& signals_;
  const SlicedCircuit& circuit_;
  int words_ = 0;
  int varying_count_ = 0;
  std::int64_t most_flips_ = 0;
  bool counted_ = false;
  Counter flips_, sum_;
};

// False once a requirement fails in every lane.
bool run_batch(Signals& signals, const Batch& batch) {
  for (std::size_t i = 0; i < batch.variables.size(); ++i) {
    *signals.free_slot = batch.flips[i];
    publish(signals, batch.variables[i], signals.usual[batch.variables[i].number] != 0);
  }
  const auto none_fails = [&](const std::vector<Lit>& lits) {
    return std::none_of(lits.begin(), lits.end(), [&](Lit lit) {
      const int number = lit.var().number;
      return signals.slots[number] == nullptr && (signals.usual[number] != 0) == lit.negated();
    });
  };
  BlockRunner runner(signals);
  for (const SlicedCircuit::Layout& layout : signals.circuit.layouts) {
    runner.run(layout);
    if (!none_fails(layout.required)) return false;
  }
  return none_fails(signals.circuit.requirements);
}

}  // namespace bnn::search::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bnn::search {

HWY_EXPORT(run_batch);

SlicedEvaluator::SlicedEvaluator(const Space& space, const SlicedCircuit& circuit)
    : space_(space), signals_{circuit} {
  const std::size_t variables = space.circuit->variable_count + 1;
  signals_.usual.resize(variables);
  signals_.slots.resize(variables);
  signals_.storage = std::make_unique_for_overwrite<Lanes[]>(2 * variables);
  signals_.usual_mask.resize(circuit.most_inputs / 64 + 1);
  signals_.varying_mask.resize(circuit.most_inputs / 64 + 1);
  signals_.input_slots.resize(circuit.most_inputs);
  signals_.operands.resize(circuit.most_inputs + 8);  // Counter::add pads the list
}

Lanes SlicedEvaluator::witnesses(std::span<const Var> moved, const Batch& batch) {
  std::copy(space_.home_values.begin(), space_.home_values.end(), signals_.usual.begin());
  std::fill_n(signals_.slots.begin(), space_.home_values.size(), nullptr);
  for (const Var var : moved) signals_.usual[var.number] ^= 1;
  signals_.free_slot = signals_.storage.get();
  if (!HWY_DYNAMIC_DISPATCH(run_batch)(signals_, batch)) return {};
  Lanes result = batch.valid;
  for (const Lit lit : signals_.circuit.requirements) {
    const Lanes* const slot = signals_.slots[lit.var().number];
    if (slot == nullptr) continue;
    const Lanes& holds = slot[(signals_.usual[lit.var().number] != 0) != lit.negated() ? 1 : 0];
    for (int word = 0; word < kLaneWords; ++word) result.words[word] &= holds.words[word];
  }
  return result;
}

}  // namespace bnn::search
#endif
