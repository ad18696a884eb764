#include "lib/proof/derive/link_goal.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "lib/proof/plain/formula.hpp"

namespace bnn::proof {
namespace {

using Wide = __int128;

constexpr int kMostGoalCases = 1 << 14;
// For the sides of one pair's polygon. They matter less where the circuit has a gate on the pair.
constexpr std::size_t kMostSlopeTerms = 4'000'000, kFewSlopeTerms = 4'000;

// The weight of each variable in a sum, with its sign.
using Direction = std::map<Var, std::int64_t>;

Direction direction_of(std::span<const Term> terms) {
  Direction direction;
  for (const auto& [lit, weight] : terms) {
    if (!lit.is_constant()) direction[lit.var()] += lit.negated() ? -weight : weight;
  }
  std::erase_if(direction, [](const auto& entry) { return entry.second == 0; });
  return direction;
}

std::int64_t weight_in(const Direction& direction, Var var) {
  const auto found = direction.find(var);
  return found == direction.end() ? 0 : found->second;
}

// own * row = left * the left sum + right * the right sum, with `own` positive.
struct Mixture {
  std::int64_t own = 1, left = 0, right = 0;
};

// With a right sum, both must have a part in it.
std::optional<Mixture> mixture_of(const Direction& row, const Direction& left,
                                  const Direction& right = {}) {
  if (row.empty() || left.empty() || row.size() > left.size() + right.size()) return std::nullopt;
  const auto at = [&](Var var) {
    return std::array<Wide, 3>{weight_in(row, var), weight_in(left, var), weight_in(right, var)};
  };
  const auto [t, l, r] = at(left.begin()->first);
  std::array<Wide, 3> factors{right.empty() ? l : 0, t, 0};
  for (const Direction* direction : {&right, &left}) {
    for (auto entry = direction->begin(); entry != direction->end() && factors[0] == 0; ++entry) {
      const auto [t2, l2, r2] = at(entry->first);
      factors = {l * r2 - l2 * r, t * r2 - t2 * r, l * t2 - l2 * t};
    }
  }
  if (factors[0] == 0 || factors[1] == 0 || (factors[2] == 0 && !right.empty()))
    return std::nullopt;
  if (std::ranges::any_of(factors, [](Wide each) { return each > INT64_MAX || each < -INT64_MAX; }))
    return std::nullopt;
  for (const Direction* direction : {&row, &left, &right}) {
    for (const auto& entry : *direction) {
      const auto [t2, l2, r2] = at(entry.first);
      if (factors[0] * t2 != factors[1] * l2 + factors[2] * r2) return std::nullopt;
    }
  }
  const Mixture found{static_cast<std::int64_t>(factors[0]), static_cast<std::int64_t>(factors[1]),
                      static_cast<std::int64_t>(factors[2])};
  const std::int64_t common =
      std::gcd(found.own, std::gcd(found.left, found.right)) * (found.own < 0 ? -1 : 1);
  return Mixture{found.own / common, found.left / common, found.right / common};
}

class GoalLinker {
 public:
  GoalLinker(Prover& prover, const DefinedCircuit& circuit, Images& images)
      : prover_(prover), circuit_(circuit), images_(images), plain_(prover.plain()) {}

  void link() {
    for (const pb::Outline::Logit& logit : plain_.logits) add_logit(logit);
    find_rows_on_sums();
    for (const Logit& logit : logits_) link_thresholds(logit);
    for (const pb::Outline::Comparison& comparison : plain_.comparisons) link(comparison);
    link_twins();
    for (const pb::Outline::Condition& condition : plain_.conditions) link(condition);
    // Sums of few open neurons fold and merge in ways that only their cases show.
    prover_.prove({circuit_.in_proof(circuit_.circuit.goal)}, summed_, kMostGoalCases);
  }

 private:
  struct Logit {
    Direction direction;
    std::vector<Lit> digits;  // those that can go either way
    Id at_least = 0, at_most = 0;

    // What replaces factor * sum by digits in an inequality.
    void replace(std::int64_t factor, Combination& combination) const {
      combination.add(factor > 0 ? at_most : at_least, std::abs(factor));
    }
  };
  struct Row {
    const search::GateRow* source;
    Direction direction;
  };

  void add_logit(const pb::Outline::Logit& plain) {
    Logit& logit = logits_.emplace_back();
    logit.direction = direction_of(images_.terms_of(plain.id, kTrue));
    logit.at_least = prover_.pol(images_.substituted(plain.id));
    logit.at_most = prover_.pol(images_.substituted(plain.id + 1));
    for (const pb::Literal digit : plain.digits) {
      logit.digits.push_back(lit_of(digit));
      logit.direction.erase(lit_of(digit).var());
    }
    state_least(kTrue, logit);
    state_most(kTrue, logit);
    prover_.consequences({});
    std::erase_if(logit.digits, [&](Lit lit) { return prover_.holds(lit) || prover_.holds(~lit); });
  }

  // The highest digit that the condition implies.
  Id state_least(Lit condition, const Logit& logit) {
    if (prover_.follows({~condition})) return prover_.rup({~condition});
    const std::int64_t end = pb::first_left({0, std::ssize(logit.digits) - 1}, [&](std::int64_t i) {
      return prover_.follows({~condition, logit.digits[i]});
    });
    return end == 0 ? kTrivial : prover_.rup({~condition, logit.digits[end - 1]});
  }

  Id state_most(Lit condition, const Logit& logit) {
    Logit mirrored{.digits = {logit.digits.rbegin(), logit.digits.rend()}};
    for (Lit& digit : mirrored.digits) digit = ~digit;
    return state_least(condition, mirrored);
  }

  void find_rows_on_sums() {
    std::set<Var> read;
    for (const Logit& logit : logits_) {
      for (const auto& entry : logit.direction) read.insert(entry.first);
    }
    for (const pb::Outline::Condition& condition : plain_.conditions) {
      if (!condition.reads_sums) continue;
      for (const Term& term : images_.terms_of(condition.id, lit_of(condition.out)))
        read.insert(term.lit.var());
    }
    for (const Var var : read) summed_.emplace_back(var);
    const auto is_read = [&](const Term& term) { return read.contains(term.lit.var()); };
    for (const search::GateRow& row : circuit_.rows) {
      if (std::ranges::all_of(row.sum.terms, is_read))
        rows_.push_back({&row, direction_of(row.sum.terms)});
    }
  }

  // What the gate's literal says of the digits.
  void restate(Lit lit, const Mixture& mixture, const Logit& left, const Logit& right) {
    const int sign = lit.negated() ? -1 : 1;
    Combination sum;
    sum.add(circuit_.implied_by(lit), mixture.own);
    left.replace(sign * mixture.left, sum);
    right.replace(sign * mixture.right, sum);
    prover_.pol(sum);
  }

  // A gate on one logit's sum is one of its digits.
  void link_thresholds(const Logit& logit) {
    for (const Row& row : rows_) {
      const std::optional<Mixture> mixture = mixture_of(row.direction, logit.direction);
      if (!mixture) continue;
      for (const Gate& gate : row.source->gates) {
        const Id mark = prover_.last_id();
        const Lit reached = Lit(gate.out) ^ (mixture->left < 0);
        for (const Lit lit : {reached, ~reached}) restate(lit, *mixture, logit, logit);
        prover_.erase_after(mark, {state_least(reached, logit), state_most(~reached, logit)});
      }
    }
  }

  bool states_failure(Lit out) { return prover_.prove({~out}, {}, 0).has_value(); }

  void link(const pb::Outline::Comparison& comparison) {
    const Lit out = lit_of(comparison.out);
    if (states_failure(out)) return;
    const Logit &left = logits_[comparison.left], &right = logits_[comparison.right];
    const Id mark = prover_.last_id();
    bool has_gate = false;
    for (const Row& row : rows_) {
      const auto mixture = mixture_of(row.direction, left.direction, right.direction);
      if (!mixture || mixture->right == 0) continue;
      has_gate = true;
      for (const Gate& gate : row.source->gates)
        restate(Lit(gate.out) ^ (mixture->left > 0), *mixture, left, right);
    }
    bound_differences(left, right, has_gate ? kFewSlopeTerms : kMostSlopeTerms);

    std::vector<std::vector<Lit>> cases;
    for (std::size_t passed = 0; passed <= right.digits.size(); ++passed) {
      cases.push_back({out, passed == 0 ? kTrue : right.digits[passed - 1],
                       passed == right.digits.size() ? kTrue : ~right.digits[passed]});
    }
    prover_.erase_after(mark, lift(out, cases, {right.digits.rbegin(), right.digits.rend()}));
  }

  // Where two copies' logits have one sum, the compiler sees that their comparisons clash, and may
  // have kept no gate of either.
  void link_twins() {
    std::map<Direction, int> first_with;
    std::vector<int> twin_of;
    for (const Logit& logit : logits_) {
      const int own = static_cast<int>(twin_of.size());
      twin_of.push_back(first_with.try_emplace(logit.direction, own).first->second);
      if (twin_of.back() == own || logit.digits.empty()) continue;
      const Logit& twin = logits_[twin_of.back()];
      prover_.pol(Combination().add(logit.at_least).add(twin.at_most));
      prover_.pol(Combination().add(logit.at_most).add(twin.at_least));
      for (const Lit digit : logit.digits) {
        state_least(digit, twin);
        state_most(~digit, twin);
      }
    }
    if (first_with.size() == logits_.size()) return;
    std::multimap<std::pair<int, int>, Lit> earlier;
    for (const auto& [out, left, right] : plain_.comparisons) {
      const std::vector<Lit> splits(logits_[right].digits.rbegin(), logits_[right].digits.rend());
      const int most_cases = static_cast<int>(splits.size());
      for (auto [other, end] = earlier.equal_range({twin_of[right], twin_of[left]}); other != end;
           ++other)
        prover_.prove({~lit_of(out), ~other->second}, splits, most_cases);
      earlier.emplace(std::pair(twin_of[left], twin_of[right]), lit_of(out));
    }
  }

  // The compiler may have folded a gate on a * left - b * right. The two sums lie in a polygon, and
  // its sides show as much. Each side's slope is the ratio of some variable's two weights.
  void bound_differences(const Logit& left, const Logit& right, std::size_t most_terms) {
    std::set<std::pair<std::int64_t, std::int64_t>> slopes{{1, 1}};
    for (const auto& [var, weight] : left.direction) {
      const std::int64_t other = weight_in(right.direction, var), common = std::gcd(weight, other);
      const bool has_room = slopes.size() * prover_.at(left.at_least).terms.size() < most_terms;
      if (other != 0 && (weight < 0) == (other < 0) && has_room)
        slopes.emplace(std::abs(other) / common, std::abs(weight) / common);
    }
    for (const auto& [a, b] : slopes)
      prover_.pol(Combination().add(left.at_least, a).add(right.at_most, b));
  }

  // States what holds of the circuit in each of the literal's cases. That includes what propagates
  // now, since the steps behind it may soon be erased.
  std::vector<Id> lift(Lit out, const std::vector<std::vector<Lit>>& cases,
                       const std::vector<Lit>& splits) {
    std::optional<std::vector<Lit>> common;
    for (const std::vector<Lit>& assumptions : cases) {
      const auto trail = prover_.consequences(assumptions);
      if (!trail) continue;
      if (common) {
        std::erase_if(*common, [&](Lit lit) { return !prover_.holds(lit); });
        continue;
      }
      common.emplace();
      for (const pb::Literal literal : *trail) {
        if (circuit_.contains(lit_of(literal))) common->push_back(lit_of(literal));
      }
    }
    std::vector<Lit> implied = common.value_or(std::vector{kFalse});
    if (prover_.consequences({}))
      std::erase_if(implied, [&](Lit lit) { return prover_.holds(lit); });
    std::vector<Id> lemmas;
    for (const Lit lit : implied) {
      const int most_cases = 2 * static_cast<int>(splits.size());
      lemmas.push_back(prover_.prove({~out, lit}, splits, most_cases).value_or(kTrivial));
      if (states_failure(out)) break;
    }
    return lemmas;
  }

  void link(const pb::Outline::Condition& condition) {
    const Lit out = lit_of(condition.out);
    if (states_failure(out)) return;
    if (condition.reads_sums) return link_sum(condition.id, out);
    std::vector<Lit> parts;
    for (const pb::Term& term : prover_.at(condition.id).terms) {
      if (lit_of(term.literal) != ~out) parts.push_back(lit_of(term.literal));
    }
    std::sort(parts.begin(), parts.end());
    const std::int64_t needed = prover_.at(condition.id).degree;
    if (needed == 0 || needed == std::ssize(parts)) return;
    if (needed > 1) return link_count(condition.id, out, parts);
    std::vector<std::vector<Lit>> cases;
    cases.reserve(parts.size());
    for (const Lit part : parts) cases.push_back({out, part});
    lift(out, cases, parts);
  }

  void link_sum(Id id, Lit out) {
    if (images_.imply(id, out, kFalse, 0)) return;
    const Direction direction = direction_of(images_.terms_of(id, out));
    for (const Row& row : rows_) {
      const std::optional<Mixture> mixture = mixture_of(row.direction, direction);
      if (!mixture) continue;
      for (const Gate& gate : row.source->gates)
        images_.imply(id, out, Lit(gate.out) ^ (mixture->left < 0), 0);
    }
    // A sum with one heavy term has become that term.
    for (const Term& term : images_.terms_of(id, out)) {
      if (direction.size() <= 16 && !term.lit.is_constant()) images_.imply(id, out, term.lit, 0);
    }
  }

  // So many of the parts hold, and each implies one operand of the circuit's goal.
  void link_count(Id id, Lit out, const std::vector<Lit>& parts) {
    const Lit goal = circuit_.in_proof(circuit_.circuit.goal);
    if (circuit_.row_of(goal) == nullptr) return;
    std::vector<Term> operands = circuit_.row_of(goal)->sum.terms;
    for (const Lit part : parts) {
      if (!prover_.consequences({part})) continue;
      const auto operand = std::ranges::find_if(operands, [&](const Term& term) {
        return term.weight > 0 && prover_.holds(term.lit ^ goal.negated());
      });
      if (operand == operands.end()) continue;
      --operand->weight;
      const Lit image = operand->lit ^ goal.negated();
      images_.set(part, image, prover_.rup({~part, image}));
    }
    images_.imply(id, out, goal);
  }

  Prover& prover_;
  const DefinedCircuit& circuit_;
  Images& images_;
  const pb::Outline& plain_;
  std::vector<Logit> logits_;
  std::vector<Lit> summed_;  // by the logits
  std::vector<Row> rows_;    // those that may be sums of logits
};

}  // namespace

void link_goal(Prover& prover, const DefinedCircuit& circuit, Images& images) {
  GoalLinker(prover, circuit, images).link();
}

}  // namespace bnn::proof
