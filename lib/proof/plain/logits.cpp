#include "lib/proof/plain/logits.hpp"

#include <algorithm>
#include <cmath>

namespace bnn::pb {
namespace {

const Score kZero{0, 1, {0.0F}};
constexpr std::int64_t kMostRuns = 1024;

// A line's error, and what our own arithmetic in doubles can add to it.
double error_of(const Score& score) {
  const double size = std::fabs(score.on_line(0)) + std::fabs(score.on_line(score.size() - 1));
  return score.is_exact() ? 0 : score.line->error + 0x1p-40 * size;
}

}  // namespace

Logits::Logit& Logits::logit_of(Name name) {
  const auto [entry, is_new] = logits_.try_emplace(name, Logit{&kZero});
  if (is_new && name.evaluation != nullptr) {
    const Network& network = name.evaluation->model().network;
    const Neuron& neuron = network.head.neurons[name.logit];
    Logit& logit = entry->second = {&network.scores[neuron.activation],
                                    name.evaluation->sum_of(network.head, neuron)};
    const Interval all = logit.window = {0, logit.score->size() - 1};
    if (const auto given = windows_.find({name.evaluation->copy(), name.logit});
        given != windows_.end()) {
      logit.window.low = all.nearest(given->second.low);
      logit.window.high = logit.window.nearest(given->second.high);
    }
  }
  return entry->second;
}

// Digit i holds if the sum has passed entry i of the logit's table.
const std::vector<Literal>& Logits::digits_of(Logit& logit) {
  std::vector<Outline::Logit>& all = formula_.outline.logits;
  if (logit.place) return all[*logit.place].digits;
  std::vector<Literal> digits;
  for (std::int64_t entry = 1; entry < logit.score->size(); ++entry) {
    digits.push_back(formula_.new_variable());
    if (entry > 1) formula_.clause({~digits[entry - 1], digits[entry - 2]});
  }
  Sum excess = logit.sum, shortfall;
  excess.add(Sum::of(digits), -logit.score->stride);
  shortfall.add(excess, -1);
  const Id id = formula_.require(excess, logit.score->lowest_sum);
  formula_.require(shortfall, -logit.score->lowest_sum);
  logit.place = all.size();
  return all.emplace_back(Outline::Logit{std::move(digits), id}).digits;
}

// Once the right one has reached an entry, the left one must reach the first entry that may lead
// that one or any later one.
Literal Logits::by_tables(Logit& left, Logit& right, OutputOrder order) {
  const std::vector<Literal> own = digits_of(left), rival = digits_of(right);
  const Literal out = formula_.new_variable();
  formula_.outline.comparisons.push_back({out, left.place.value(), right.place.value()});
  std::vector<std::int64_t> needs(right.score->size());
  std::int64_t needed = left.score->size();
  for (std::int64_t entry = right.score->size() - 1; entry >= 0; --entry) {
    const Range value = right.score->possible(entry);
    // Below the first, the right one is ahead in every reading. Just above it they can be equal.
    std::int64_t first = first_left({0, needed - 1}, [&](std::int64_t each) {
      return order.opposite().holds_down_from(value, left.score->possible(each));
    });
    while (first < needed && !order.may_hold(left.score->possible(first), value)) ++first;
    needs[entry] = needed = first;
  }
  for (std::size_t entry = 0; entry < needs.size(); ++entry) {
    if (needs[entry] == (entry == 0 ? 0 : needs[entry - 1])) continue;
    formula_.clause({~out, entry == 0 ? kNever : ~rival[entry - 1],
                     needs[entry] > std::ssize(own) ? kNever : own[needs[entry] - 1]});
  }
  return out;
}

Literal Logits::reaches(Logit& logit, std::int64_t entry) {
  if (entry <= 0 || entry >= logit.score->size()) return Literal::constant(entry <= 0);
  const auto [known, is_new] = logit.reaches.try_emplace(entry);
  if (is_new) known->second = formula_.reaches(logit.sum, logit.score->sum_at(entry));
  return known->second;
}

// The shorter window is cut into runs. In each, the other logit must be where it may give the order
// with that run's best end. Outside the window the order may always hold, so any window is sound.
Literal Logits::by_runs(Logit& left, Logit& right, OutputOrder order) {
  const auto is_beaten = [&](std::int64_t own, std::int64_t rival) {
    return order.opposite().holds_down_from(right.score->possible(rival),
                                            left.score->possible(own));
  };
  const bool cuts_left = left.window.size() <= right.window.size();
  Logit &cut = cuts_left ? left : right, &other = cuts_left ? right : left;
  const std::int64_t length = (cut.window.size() + kMostRuns - 1) / kMostRuns;
  std::vector<Literal> cases;
  for (std::int64_t first = cut.window.low; first <= cut.window.high; first += length) {
    const std::int64_t last = std::min(first + length - 1, cut.window.high);
    const std::int64_t turn = first_left({0, other.score->size() - 1}, [&](std::int64_t entry) {
      return cuts_left ? !is_beaten(last, entry) : is_beaten(entry, first);
    });
    const Literal is_high = reaches(left, cuts_left ? first : turn);
    cases.push_back(formula_.both(is_high, ~reaches(right, cuts_left ? turn : last + 1)));
  }
  return formula_.only_if_any(
      {formula_.any(cases), ~reaches(cut, cut.window.low), reaches(cut, cut.window.high + 1)});
}

// Where a logit is a line and has no table: one inequality on the sums, if that can say it.
Literal Logits::by_sums(Logit& left, Logit& right, OutputOrder order) {
  const Score &own = *left.score, &rival = *right.score;
  const OutputOrder opposite = order.opposite();
  Sum difference = left.sum;
  difference.add(right.sum, -1);
  std::int64_t least = 0;
  if (&rival == &kZero) {
    least = own.sum_at(first_left({0, own.size() - 1}, [&](std::int64_t entry) {
      return opposite.holds_down_from({}, own.possible(entry));
    }));
  } else if (&own == &kZero) {
    least = -rival.sum_at(-first_left({1 - rival.size(), 0}, [&](std::int64_t entry) {
      return opposite.holds_down_from(rival.possible(-entry), {});
    }));
  } else if (own.line && rival.line && own.line->slope == rival.line->slope &&
             order.depends_on_gap()) {
    const double error = error_of(own) + error_of(rival);
    least = first_left(difference.range(), [&](std::int64_t each) {
      const double behind = own.line->slope * static_cast<double>(-each) +
                            (rival.line->offset - own.line->offset) - error;
      return opposite.holds_at_gap(behind) ||
             (error == 0 && behind == 0 && opposite.must_hold({}, {}));
    });
  } else {
    return by_runs(left, right, order);
  }
  const Literal out = formula_.only_if(difference, least);
  formula_.outline.conditions.back().reads_sums = true;
  return out;
}

Literal Logits::may_lead(Name left, Name right, OutputOrder order) {
  if (left == right && order.left == order.right)
    return Literal::constant(leads_by(0, 0, order.offset, order.strict));
  const auto [entry, is_new] = known_.try_emplace({left, right, order});
  if (!is_new) return entry->second;
  Logit &own = logit_of(left), &rival = logit_of(right);
  const bool has_line = own.score->line || rival.score->line;
  const Literal out = entry->second =
      has_line ? by_sums(own, rival, order) : by_tables(own, rival, order);
  formula_.outline.orders.push_back({out, left.number(), right.number(), order});
  if (differ_ == kAlways) return out;

  // One reading orders equal logits alike, and not also in the opposite way.
  const auto in_first = [&](Name name) { return name.number() ? Name{first_, name.logit} : name; };
  if (in_first(left) != left || in_first(right) != right) {
    formula_.clause({~out, differ_, may_lead(in_first(left), in_first(right), order)});
  } else if (const auto other = known_.find({right, left, order.opposite()});
             other != known_.end()) {
    formula_.clause({~out, ~other->second});
  }
  return out;
}

}  // namespace bnn::pb
