// Uniform samples of a space. Under a budget, a table of how many points each tail of the axes
// has at each cost gives the chance that the next few axes all stay at home, so a sample jumps
// from one moved axis to the next. Costs are rounded down for the table, and the samples that then
// turn out too dear count as misses.
#include <algorithm>
#include <climits>
#include <cmath>

#include "lib/base/random.hpp"
#include "lib/search/enumerate/walk.hpp"

namespace bnn::search {
namespace {

// Whether state n is spelled as the binary digits of n.
bool is_plain_binary(const Choice& choice) {
  if (!choice.is_binary()) return choice.variables.size() == 1;
  return choice.bit_weights().back() == std::int64_t{1} << (choice.variables.size() - 1);
}

// Tosses a coin for each digit, 64 lanes at a time, and again in the lanes that land past the end.
void draw_digits(const Choice& choice, std::int64_t home, Batch& batch, Random& random) {
  const std::int64_t last = choice.state_count() - 1;
  for (int word = 0; word < kLaneWords; ++word) {
    for (std::uint64_t open = ~std::uint64_t{0}; open != 0;) {
      std::uint64_t past = 0;
      for (int digit = 0; digit < choice.variables.size(); ++digit) {
        const std::uint64_t coins = random.bits();
        past = (last >> digit & 1) != 0 ? past & coins : past | coins;
        std::uint64_t& flips = batch.flips_of(choice.variables[digit]).words[word];
        flips = (flips & ~open) | (((home >> digit & 1) != 0 ? ~coins : coins) & open);
      }
      open &= past;
    }
  }
}

class SampleWalk : public Walk {
 public:
  SampleWalk(const Space& space, std::uint64_t seed) : space_(space), scale_(space), seed_(seed) {
    if (space.budget) {
      count_tails();
      const int moves =
          std::min(space.axis_count(), space.circuit->pairs ? INT_MAX : scale_.levels);
      drawing_effort_ = Effort{100} * kLanes * moves;
      return;
    }
    for (const Choice& choice : space.axes) {
      log_size_ += std::log(static_cast<double>(choice.state_count()));
      drawing_effort_ += is_plain_binary(choice) ? 400 * std::ssize(choice.variables) : 20 * kLanes;
    }
  }

  double log10_size() const { return log_size_ / std::log(10.0); }

  std::optional<Chunk> next() override {
    Chunk chunk{.batches = 2, .setup = drawing_effort_};  // far-flung points share little work
    chunk.visit = [this, stream = chunks_++](const BatchVisitor& visitor) {
      Random random(seed_, stream);
      Batch batch;
      std::vector<Var> flips;
      if (space_.budget) {
        for (int lane = 0; lane < kLanes; ++lane) draw_from_ball(batch, lane, random, flips);
      } else {
        draw_from_box(batch, random, flips);
      }
      batch.size = kLanes;
      visitor({}, batch);
    };
    return chunk;
  }

 private:
  // For each cost, the logarithm of how many points on the axes from one on cost at most that.
  using Tail = std::vector<double>;

  void count_tails() {
    moves_.resize(space_.axis_count());
    tails_.resize(space_.axis_count() + 1);
    tails_.back().resize(scale_.levels);
    PointsWithin points(scale_.levels, 1);  // as fractions of the size so far
    for (int axis = space_.axis_count() - 1; axis >= 0; --axis) {
      moves_[axis] = &moves_of(axis);
      add_axis_to(points, *moves_[axis]);
      const long double growth = points.back();
      log_size_ += static_cast<double>(std::log(growth));
      for (long double& count : points) {
        count /= growth;
        tails_[axis].push_back(log_size_ + static_cast<double>(std::log(count)));
      }
    }
  }

  // Most axes are alike, and a joined one can have 65,536 states.
  const MovesByLevel& moves_of(int axis) {
    const Choice& choice = space_.axes[axis];
    const auto [entry, is_new] =
        kinds_.try_emplace({choice.range.low - choice.origin, choice.range.high - choice.origin,
                            space_.state_count(axis), !choice.is_binary() ? axis : -1});
    if (is_new) entry->second = moves_by_level(space_, axis, scale_);
    return entry->second;
  }

  void move(Batch& batch, int lane, int axis, std::int64_t state, std::vector<Var>& flips) const {
    flips.clear();
    space_.add_differences(axis, space_.home[axis], state, flips);
    for (const Var var : flips) batch.flips_of(var).set(lane);
  }

  void draw_from_box(Batch& batch, Random& random, std::vector<Var>& flips) const {
    for (int axis = 0; axis < space_.axis_count(); ++axis) {
      const Choice& choice = space_.axes[axis];
      if (is_plain_binary(choice)) {
        draw_digits(choice, space_.home[axis], batch, random);
        continue;
      }
      for (int lane = 0; lane < kLanes; ++lane) {
        move(batch, lane, axis, random.below(choice.state_count()), flips);
      }
    }
    batch.valid.set_run(0, kLanes);
  }

  void draw_from_ball(Batch& batch, int lane, Random& random, std::vector<Var>& flips) const {
    int left = scale_.levels - 1;
    std::int64_t spent = 0;
    for (auto tail = tails_.begin();;) {
      const double drawn = (*tail)[left] + std::log(random.fraction());
      tail = std::partition_point(tail + 1, tails_.end(),
                                  [&](const Tail& later) { return drawn <= later[left]; });
      if (tail == tails_.end()) break;
      const int axis = static_cast<int>(tail - tails_.begin()) - 1;
      const std::int64_t state = draw_move(axis, left, random);
      move(batch, lane, axis, state, flips);
      spent += space_.cost(axis, state);
      left -= static_cast<int>(space_.cost(axis, state) / scale_.unit);
    }
    if (space_.affords(spent)) batch.valid.set(lane);
  }

  // A state other than home, as likely as there are ways to go on from it.
  std::int64_t draw_move(int axis, int left, Random& random) const {
    const Tail& rest = tails_[axis + 1];
    double drawn = random.fraction() * std::expm1(tails_[axis][left] - rest[left]);
    const std::vector<std::int32_t>* chosen = nullptr;
    for (const auto& [level, states] : *moves_[axis]) {
      if (level > left || drawn < 0) break;
      chosen = &states;
      drawn -= static_cast<double>(states.size()) * std::exp(rest[left - level] - rest[left]);
    }
    // Only rounding can point at an axis that has no affordable move.
    return chosen != nullptr ? (*chosen)[random.below(std::ssize(*chosen))] : space_.home[axis];
  }

  const Space& space_;
  CostScale scale_;
  std::uint64_t seed_;
  std::uint64_t chunks_ = 0;
  std::vector<Tail> tails_;
  std::map<std::array<std::int64_t, 4>, MovesByLevel> kinds_;
  std::vector<const MovesByLevel*> moves_;  // for each axis
  double log_size_ = 0;
  Effort drawing_effort_ = 0;
};

}  // namespace

std::unique_ptr<Walk> sample_walk(const Space& space, std::uint64_t seed, double& log10_size) {
  auto walk = std::make_unique<SampleWalk>(space, seed);
  log10_size = walk->log10_size();
  return walk;
}

}  // namespace bnn::search
