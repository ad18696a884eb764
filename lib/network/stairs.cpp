// Steps are found by bisection with range arithmetic: a run of integers on which the function
// evaluates to one value is a tread, and any other is split. A step costs O(log n) evaluations,
// nothing need be monotone, and it works as well over all 2^32 floats as over a few sums.
#include "lib/network/stairs.hpp"

#include "lib/base/error.hpp"

namespace bnn {
namespace {

class StairSearch {
 public:
  StairSearch(Transfer& transfer, const Axis& axis, Widen widen, int most_treads)
      : transfer_(transfer), axis_(axis), widen_(widen), most_treads_(most_treads) {}

  Stairs run() && {
    stairs_.reach = axis_.reach;
    stairs_.stride = axis_.stride;
    search(axis_.reach.low, axis_.reach.high);
    auto& levels = stairs_.levels;
    std::sort(levels.begin(), levels.end());
    levels.erase(std::unique(levels.begin(), levels.end()), levels.end());
    if (std::isinf(levels.front()) || std::isinf(levels.back())) fail("it can be infinite");
    return std::move(stairs_);
  }

 private:
  Range exact_floats(std::int64_t first, std::int64_t last) const {
    return range_between(axis_.exact(first), axis_.exact(last));
  }

  Range possible_floats(std::int64_t first, std::int64_t last) const {
    if (!axis_.possible) return exact_floats(first, last);
    return hull(axis_.possible(first), axis_.possible(last));
  }

  Range possible(std::int64_t first, std::int64_t last) {
    return transfer_.ideal(possible_floats(first, last), widen_);
  }

  void search(std::int64_t first, std::int64_t last) {
    if (++visits_ > 4 * std::int64_t{most_treads_} + (1 << 22)) {
      fail("its steps cannot be located; use a plainer activation, such as Sign");
    }
    const Range exact = transfer_.ideal(exact_floats(first, last), Widen::Nothing);
    if (exact.is_point()) {
      const bool in_doubt = axis_.possible || widen_ != Widen::Nothing;
      const Range all = in_doubt ? possible(first, last) : exact;
      if (all.is_point() || (all == possible(first, first) && all == possible(last, last))) {
        return add({first, exact.low, all}, last);
      }
    }
    if (first == last) fail("it can be NaN or divide by zero");
    const std::int64_t middle = first + (last - first) / axis_.stride / 2 * axis_.stride;
    search(first, middle);
    search(middle + axis_.stride, last);
  }

  void add(const Stairs::Tread& tread, std::int64_t last) {
    if (!tread.possible.is_point() || transfer_.has_noise()) add_outcomes(tread.from, last);
    if (transfer_.has_noise() && !stairs_.has_residue) {
      const Range actual = transfer_.actual(exact_floats(tread.from, last), Widen::Nothing);
      stairs_.has_residue = actual != Range{tread.exact, tread.exact};
    }
    auto& treads = stairs_.treads;
    if (!treads.empty() && treads.back().exact == tread.exact &&
        treads.back().possible == tread.possible) {
      return;
    }
    if (treads.size() == most_treads_) {
      fail(
          "it takes too many values to be a step function; use Sign or a quantizer of up to 8 "
          "bits");
    }
    treads.push_back(tread);
    stairs_.levels.push_back(tread.exact);
  }

  // Finds the levels that only rounding can reach, such as the 0 of Sign.
  void add_outcomes(std::int64_t first, std::int64_t last) {
    for (const auto& [ideal, actual] : transfer_.outcomes(possible_floats(first, last), widen_)) {
      if (!ideal.is_point() || actual.is_undefined()) {
        fail("it passes on the rounding error of its sum; it must end in Sign or a quantizer");
      }
      stairs_.levels.push_back(ideal.low);
      stairs_.noise = std::max(
          {stairs_.noise, double{actual.high} - ideal.low, double{ideal.low} - actual.low});
    }
  }

  Transfer& transfer_;
  const Axis& axis_;
  Widen widen_;
  int most_treads_;
  std::int64_t visits_ = 0;
  Stairs stairs_;
};

Step certain_step(std::int64_t from, std::int64_t rise) {
  return {from, static_cast<std::int32_t>(rise), from, from};
}

// The steps of "the value is at least `level`", which is worth `rise`. Where that is in doubt, a
// knife edge leads away from the present state; if the doubt ends there again, a step leads back.
void add_level_steps(const Stairs& stairs, float level, std::int64_t rise, Activation& activation) {
  const auto& treads = stairs.treads;
  const auto in_doubt = [&](const Stairs::Tread& tread) {
    return tread.possible.low < level && level <= tread.possible.high;
  };
  const auto start_of = [&](auto tread) {
    return tread == treads.end() ? stairs.reach.high + stairs.stride : tread->from;
  };
  const auto certain = std::find_if_not(treads.begin(), treads.end(), in_doubt);
  bool on = certain != treads.end() && (certain->exact >= level) == (certain == treads.begin());
  if (on) activation.base += rise;
  for (auto tread = treads.begin(); tread != treads.end();) {
    const auto stays = [&] { return (tread->exact >= level) == on; };
    const auto doubtful = [&] { return tread != treads.end() && in_doubt(*tread); };
    Step step = certain_step(tread->from, on ? -rise : rise);
    if (doubtful()) {
      while (doubtful() && stays()) ++tread;
      step.from = start_of(tread);
      while (doubtful() && !stays()) ++tread;
      step.must_from = start_of(tread) - stairs.stride + 1;
      step.from = std::min(step.from, step.must_from);
    } else if (stays()) {
      ++tread;
      continue;
    }
    activation.steps.push_back(step);
    on = !on;
  }
}

void merge_certain_steps(std::vector<Step>& steps) {
  std::stable_sort(steps.begin(), steps.end(), [](const Step& a, const Step& b) {
    return std::tuple(a.from, a.is_knife_edge(), a.may_from) <
           std::tuple(b.from, b.is_knife_edge(), b.may_from);
  });
  for (std::size_t i = 1; i < steps.size(); ++i) {
    if (steps[i].from == steps[i - 1].from && !steps[i].is_knife_edge()) {
      steps[i].rise += std::exchange(steps[i - 1].rise, 0);
    }
  }
}

}  // namespace

bool Stairs::has_knife_edge() const {
  return std::any_of(treads.begin(), treads.end(),
                     [](const Tread& tread) { return !tread.possible.is_point(); });
}

Stairs find_stairs(Transfer& transfer, const Axis& axis, Widen widen, int most_treads) {
  return StairSearch(transfer, axis, widen, most_treads).run();
}

Activation to_activation(const Stairs& stairs, std::span<const std::int64_t> values) {
  const auto& levels = stairs.levels;
  Activation activation{.spelling = stairs.spelling};
  if (stairs.has_knife_edge()) {
    activation.base = values[0];
    for (std::size_t i = 1; i < levels.size(); ++i) {
      add_level_steps(stairs, levels[i], values[i] - values[i - 1], activation);
    }
    merge_certain_steps(activation.steps);
  } else {
    const auto value_of = [&](std::size_t tread) {
      return values[std::lower_bound(levels.begin(), levels.end(), stairs.treads[tread].exact) -
                    levels.begin()];
    };
    activation.base = value_of(0);
    for (std::size_t i = 1; i < stairs.treads.size(); ++i) {
      activation.steps.push_back(
          certain_step(stairs.treads[i].from, value_of(i) - value_of(i - 1)));
    }
  }
  std::erase_if(activation.steps, [](const Step& step) { return step.rise == 0; });
  return activation;
}

}  // namespace bnn
