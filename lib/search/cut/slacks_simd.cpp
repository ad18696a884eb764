// The inner loops of propagation and of the branching rule.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "lib/search/cut/gains.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lib/search/cut/slacks_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include "lib/search/cut/floats-inl.hpp"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace bnn::search::HWY_NAMESPACE {

class Propagation {
 public:
  Propagation(const SlackTables& tables, Slacks& state, int* queue)
      : tables_(tables),
        slacks_(state.slacks.data()),
        alarms_(state.alarms.data()),
        head_(queue),
        tail_(queue) {}

  HWY_INLINE bool run(int lane) {
    for (set(lane); head_ != tail_; ++head_) {
      if (!follow(*head_)) return false;
    }
    return true;
  }

  Effort effort = 0;

 private:
  HWY_INLINE bool set(int lane) {
    if (alarms_[lane] != 0) return alarms_[lane] > 0;
    alarms_[lane] = tables_.heaviest[lane >> 1];
    alarms_[lane ^ 1] = Slacks::kFails;
    *tail_++ = lane;
    return true;
  }

  // A true gate needs every open operand that it cannot spare.
  HWY_INLINE void force(int lane) {
    if (slacks_[lane ^ 1] < 0) return;
    const auto needed = static_cast<float>(slacks_[lane] + 1);
    const auto operands = tables_.operands[tables_.row_at[lane >> 1]];
    for (const auto [operand, weight] : operands) {
      if (alarms_[operand] == 0 && weight >= needed) set(operand ^ (lane & 1));
    }
    effort += std::ssize(operands);
  }

  // One bit for each lane of the strip that lost something and is now below its alarm.
  HWY_INLINE std::uint32_t lose(int start, const std::int16_t* losses) {
    constexpr hn::CappedTag<std::int16_t, SlackTables::kStrip> kTag;
    constexpr int kStep = hn::MaxLanes(kTag);
    std::uint32_t word = 0;
    for (int at = 0; at < SlackTables::kStrip; at += kStep) {
      const auto before = hn::Load(kTag, slacks_ + start + at);
      const auto after = hn::Sub(before, hn::Load(kTag, losses + at));
      hn::Store(after, kTag, slacks_ + start + at);
      std::array<std::uint8_t, 8> bytes{};
      hn::StoreMaskBits(kTag, hn::Lt(after, hn::Min(before, hn::Load(kTag, alarms_ + start + at))),
                        bytes.data());
      for (int byte = 0; 8 * byte < kStep; ++byte)
        word |= std::uint32_t{bytes[byte]} << (at + 8 * byte);
    }
    return word;
  }

  HWY_INLINE bool follow(int lane) {
    for (const int implied : tables_.implied[lane]) {
      if (!set(implied)) return false;
    }
    if (slacks_[lane] < alarms_[lane]) {
      if (slacks_[lane] < 0) return false;
      force(lane);
    }
    const auto strips = tables_.strips[lane];
    const std::int16_t* losses =
        tables_.losses.data() + std::size_t{tables_.strips.starts[lane]} * SlackTables::kStrip;
    effort += 16 + 2 * std::ssize(strips);
    for (const int start : strips) {
      for (std::uint32_t bits = lose(start, losses); bits != 0; bits &= bits - 1) {
        const int gate = start + std::countr_zero(bits);
        if (slacks_[gate] >= 0) {
          force(gate);
        } else if (!set(gate ^ 1)) {
          return false;
        }
      }
      losses += SlackTables::kStrip;
    }
    return true;
  }

  const SlackTables& tables_;
  std::int16_t *slacks_, *alarms_;
  int *head_, *tail_;
};

bool propagate_here(const SlackTables& tables, Slacks& state, int lane, int* queue,
                    Effort& effort) {
  Propagation propagation(tables, state, queue);
  const bool holds = propagation.run(lane);
  effort += propagation.effort;
  return holds;
}

// An operand's failure costs the gate slack, and its success costs the gate's negation.
HWY_INLINE Effort pass_on(const SlackTables& tables, int row, float worth, float negation_worth,
                          float* HWY_RESTRICT if_false) {
  const auto strips = tables.gain_strips[row];
  if (strips.empty()) {
    const auto operands = tables.operands[row];
    for (const auto [lane, weight] : operands) {
      if_false[lane] += worth * weight;
      if_false[lane ^ 1] += negation_worth * weight;
    }
    return 8 + std::ssize(operands);
  }
  const float* weights =
      tables.strip_weights.data() + std::size_t{tables.gain_strips.starts[row]} * kFloats;
  for (const int start : strips) {
#if HWY_TARGET == HWY_SCALAR
    for (int at = 0; at < kFloats; ++at)
      if_false[start + at] += worth * weights[at] + negation_worth * weights[at ^ 1];
#else
    const FloatTag tag;
    for (int at = 0; at < kFloats; at += kFloatStep) {
      const auto own = load_floats(weights + at);
      const auto added = hn::Add(hn::Mul(own, hn::Set(tag, worth)),
                                 hn::Mul(hn::Reverse2(tag, own), hn::Set(tag, negation_worth)));
      hn::Store(hn::Add(load_floats(if_false + start + at), added), tag, if_false + start + at);
    }
#endif
    weights += kFloats;
  }
  return 8 + std::ssize(strips);
}

void rank_here(const SlackTables& tables, const Slacks& state, int most, Gains& gains,
               Effort& effort) {
  constexpr float kNegligible = 1e-12F;  // keeps products clear of the slow denormal numbers
  gains.if_false.assign(tables.lanes, 0);
  gains.slack_worths.assign(tables.lanes, 0);
  gains.best.clear();
  gains.is_deep = false;
  float* const if_false = gains.if_false.data();
  float* const worths = gains.slack_worths.data();
  const std::int16_t* const slacks = state.slacks.data();
  const std::int16_t* const alarms = state.alarms.data();
  Effort spent = tables.lanes;
  float least = 0;
  for (int lane = tables.lanes - 2; lane >= 0; lane -= 2) {
    const int row = tables.row_at[lane >> 1];
    if (alarms[lane] != 0) {
      const int holding = lane + (alarms[lane] < 0 ? 1 : 0);
      if (slacks[holding ^ 1] < 0 || row == SlackTables::kNoRow) continue;
      gains.is_deep = gains.is_deep || !tables.rows[row].reads_only_inputs;
      worths[holding] = gains.stakes[holding] / static_cast<float>(slacks[holding] + 1);
    } else {
      if (if_false[lane] + if_false[lane + 1] == 0) continue;
      const float score =
          std::max(kNegligible, Gains::score(if_false[lane] + gains.strains[lane + 1],
                                             if_false[lane + 1] + gains.strains[lane]));
      if (score > least) {
        const auto is_better = [&](const Gains::Candidate& other) { return other.score >= score; };
        gains.best.insert(std::partition_point(gains.best.begin(), gains.best.end(), is_better),
                          {score, lane});
        if (gains.best.size() > most) gains.best.pop_back();
        if (gains.best.size() == most) least = gains.best.back().score;
      }
      if (row == SlackTables::kNoRow || if_false[lane] + if_false[lane + 1] < kNegligible) {
        if (tables.is_edge[lane >> 1] == 0) continue;
        for (const int side : {lane, lane + 1}) {
          for (const int bound : tables.implied[side]) if_false[bound] += if_false[side];
        }
        continue;
      }
      for (const int side : {lane, lane + 1}) {
        const auto slack = static_cast<float>(slacks[side]);
        worths[side] =
            if_false[side] / ((1 + slack) * (1 + gains.fading * slack * tables.per_operand[row]));
      }
    }
    spent += pass_on(tables, row, worths[lane], worths[lane + 1], if_false);
  }
  effort += spent;
}

float worth_lost_here(const Slacks& before, const Slacks& after, const Gains& gains) {
  const FloatTag tag;
  const hn::Rebind<std::int32_t, FloatTag> integers;
  const hn::Rebind<std::int16_t, FloatTag> shorts;
  const int lanes = static_cast<int>(before.slacks.size());
  Partials sums;
  for (int first = 0; first < kFloats; first += kFloatStep) {
    auto sum = hn::Zero(tag);
    for (int at = first; at < lanes; at += kFloats) {
      const auto lost =
          hn::Sub(hn::Load(shorts, &before.slacks[at]), hn::Load(shorts, &after.slacks[at]));
      const auto live =
          hn::IfThenZeroElse(hn::Lt(hn::Load(shorts, &after.alarms[at]), hn::Zero(shorts)), lost);
      sum = hn::Add(sum, hn::Mul(hn::ConvertTo(tag, hn::PromoteTo(integers, live)),
                                 load_floats(&gains.slack_worths[at])));
    }
    hn::Store(sum, tag, sums.of + first);
  }
  return sums.total();
}

}  // namespace bnn::search::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bnn::search {

HWY_EXPORT(propagate_here);
HWY_EXPORT(rank_here);
HWY_EXPORT(worth_lost_here);

bool propagate(const SlackTables& tables, Slacks& state, int lane, int* queue, Effort& effort) {
  return HWY_DYNAMIC_DISPATCH(propagate_here)(tables, state, lane, queue, effort);
}

void rank_variables(const SlackTables& tables, const Slacks& state, int most, Gains& gains,
                    Effort& effort) {
  HWY_DYNAMIC_DISPATCH(rank_here)(tables, state, most, gains, effort);
}

float worth_lost(const Slacks& before, const Slacks& after, const Gains& gains) {
  return HWY_DYNAMIC_DISPATCH(worth_lost_here)(before, after, gains);
}

}  // namespace bnn::search
#endif
