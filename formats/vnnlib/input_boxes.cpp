// The values that a VNN-LIB query's inputs range over. The formula keeps its bounds, so a domain
// only has to cover them: an `and` intersects its parts' boxes, and an `or` takes their hull.
#include <algorithm>
#include <cfloat>
#include <cmath>

#include "formats/onnx/element_type.hpp"
#include "formats/vnnlib/vnnlib.hpp"
#include "lib/base/error.hpp"
#include "lib/network/network.hpp"

namespace bnn {

namespace {

constexpr int kDefaultGridLevels = 16;
constexpr std::int64_t kMostGridPoints = 1 << 26;

struct Extent {
  double low = -FLT_MAX, high = FLT_MAX;

  Extent within(Extent other) const {
    return {std::max(low, other.low), std::min(high, other.high)};
  }
  Extent hull(Extent other) const { return {std::min(low, other.low), std::max(high, other.high)}; }
  Extent widened(double spread) const { return {low - spread, high + spread}; }
};

struct BoxSide {
  int key = 0;  // twice the input, plus its network
  Extent extent;
};

// Ascending in the key, and without the inputs that it leaves open.
using Box = std::vector<BoxSide>;

std::optional<BoxSide> bound_in(const Comparison& comparison) {
  const std::optional<Operand>& operand = comparison.left ? comparison.left : comparison.right;
  if (!operand || operand->kind != Operand::Kind::Input) return std::nullopt;
  return BoxSide{2 * operand->index + operand->side, comparison.left
                                                         ? Extent{.low = comparison.offset}
                                                         : Extent{.high = 0 - comparison.offset}};
}

void append_box(const Assertion& assertion, Box& out) {
  if (const auto bound = bound_in(assertion.comparison)) return out.push_back(*bound);
  Box sides;
  for (const Assertion& part : assertion.parts) append_box(part, sides);
  const auto by_key = [](const BoxSide& a, const BoxSide& b) { return a.key < b.key; };
  if (!std::is_sorted(sides.begin(), sides.end(), by_key)) {
    std::sort(sides.begin(), sides.end(), by_key);
  }
  const bool all = assertion.kind == Assertion::Kind::All;
  for (std::size_t first = 0, end = 0; first < sides.size(); first = end) {
    Extent extent = sides[first].extent;
    for (; end < sides.size() && sides[end].key == sides[first].key; ++end) {
      extent = all ? extent.within(sides[end].extent) : extent.hull(sides[end].extent);
    }
    if (all || end - first == assertion.parts.size()) out.push_back({sides[first].key, extent});
  }
}

// One for each input, covering both networks.
std::vector<Extent> input_extents(const Vnnlib& file) {
  const int count = file.networks.front().input.size;
  Box box;
  append_box(file.assertions.formula, box);
  std::vector<Extent> sides(2 * count), extents;
  for (const BoxSide& side : box) sides[side.key] = side.extent;
  for (int input = 0; input < count; ++input) {
    const double spread = file.networks.size() == 2 ? file.assertions.spread[input] : 0;
    const Extent first = sides[2 * input].within(sides[2 * input + 1].widened(spread));
    const Extent second = sides[2 * input + 1].within(sides[2 * input].widened(spread));
    if (first.low > first.high || second.low > second.high) {
      fail("{}: the bounds on {} contradict each other; correct them", file.name,
           file.networks[first.low > first.high ? 0 : 1].input_name(input));
    }
    extents.push_back(first.hull(second));
  }
  return extents;
}

void collect_ends(const Assertion& assertion, std::vector<std::vector<float>>& ends) {
  for (const Assertion& part : assertion.parts) collect_ends(part, ends);
  if (const auto bound = bound_in(assertion.comparison)) {
    const double end = assertion.comparison.left ? bound->extent.low : bound->extent.high;
    ends[bound->key / 2].push_back(static_cast<float>(end));
  }
}

void sort_distinct(std::vector<float>& values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

// For each input, the ends of its intervals in ascending order.
std::vector<std::vector<float>> interval_ends(const Vnnlib& file) {
  const std::vector<Extent> extents = input_extents(file);
  std::vector<std::vector<float>> ends(extents.size());
  collect_ends(file.assertions.formula, ends);
  for (int input = 0; input < ends.size(); ++input) {
    const auto low = static_cast<float>(extents[input].low);
    const auto high = static_cast<float>(extents[input].high);
    if (low == -FLT_MAX || high == FLT_MAX) {
      fail("{}: {} has no {} bound, but the model sums its inputs and so needs both; add it",
           file.name, file.networks.front().input_name(input), high == FLT_MAX ? "upper" : "lower");
    }
    std::erase_if(ends[input], [&](float end) { return end <= low || end >= high; });
    ends[input].insert(ends[input].end(), {low, high});
    sort_distinct(ends[input]);
  }
  return ends;
}

std::vector<float> grid_between(const std::vector<float>& ends, int levels) {
  std::vector<float> grid = ends;
  for (std::size_t i = 1; i < ends.size(); ++i) {
    const double step = (double{ends[i]} - ends[i - 1]) / (levels - 1);
    for (int level = 1; level < levels - 1; ++level) {
      grid.push_back(static_cast<float>(ends[i - 1] + level * step));
    }
  }
  sort_distinct(grid);
  return grid;
}

bool are_small_integers(const std::vector<float>& ends) {
  return std::all_of(ends.begin(), ends.end(), [](float end) {
    return end == std::floor(end) && std::abs(end) <= static_cast<float>(kLargestUnitValue);
  });
}

}  // namespace

InputDomain typed_integer_domain(const Vnnlib& file, OnnxType type) {
  const OnnxElement& element = element_type(type);
  const std::vector<Extent> extents = input_extents(file);
  InputDomain domain = integer_domain(static_cast<int>(extents.size()), {});
  for (int input = 0; input < extents.size(); ++input) {
    const Extent extent = extents[input].within({element.integers().low, element.integers().high});
    const double low = std::ceil(extent.low), high = std::floor(extent.high);
    if (low > high || std::max(-low, high) > kLargestUnitValue) {
      fail("{}: the bounds on {} must hold a value of {}, and none beyond 2^20; correct them",
           file.name, file.networks.front().input_name(input), element.name);
    }
    domain.ranges[input] = {std::lround(low), std::lround(high)};
  }
  return domain;
}

InputDomain float_domain(const Vnnlib& file) {
  InputDomain domain{InputDomain::Kind::Floats};
  for (const Extent& extent : input_extents(file)) {
    domain.ranges.push_back({float_ordinal(static_cast<float>(extent.low)),
                             float_ordinal(static_cast<float>(extent.high))});
  }
  return domain;
}

InputDomain grid_domain(const Vnnlib& file, std::optional<std::int64_t> levels) {
  const std::vector<std::vector<float>> ends = interval_ends(file);
  if (!levels && std::all_of(ends.begin(), ends.end(), are_small_integers)) {
    InputDomain domain = integer_domain(static_cast<int>(ends.size()), {});
    for (std::size_t input = 0; input < ends.size(); ++input) {
      domain.ranges[input] = {std::lround(ends[input].front()), std::lround(ends[input].back())};
    }
    return domain;
  }
  const auto level_count = static_cast<int>(levels.value_or(kDefaultGridLevels));
  std::int64_t points = 0;
  for (const std::vector<float>& each : ends) points += (std::ssize(each) - 1) * level_count;
  if (points > kMostGridPoints) {
    fail("{}: its grid would have {} values, past the limit of 2^26; lower --grid-levels",
         file.name, points);
  }
  InputDomain domain{InputDomain::Kind::Grid};
  for (const std::vector<float>& each : ends) {
    domain.grid.push_back(grid_between(each, level_count));
    domain.ranges.push_back({0, std::ssize(domain.grid.back()) - 1});
  }
  return domain;
}

}  // namespace bnn
