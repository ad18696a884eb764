#include "lib/proof/produce/propagator.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <utility>

#include "lib/base/error.hpp"

namespace bnn::proof {

Propagator::Code Propagator::code_of(std::int32_t literal) {
  const std::int32_t variable = std::abs(literal);
  if (codes_[variable] == 0) {
    codes_.insert(variable, values_.size());
    variables_.push_back(variable);
    reasons_.push_back(kNone);
    positions_.push_back(0);
    values_.resize(values_.size() + 2);
    for (auto& lists : watches_) lists.resize(values_.size());
  }
  return codes_[variable] + (literal < 0 ? 1 : 0);
}

std::int32_t Propagator::literal_of(Code code) const {
  return code % 2 == 0 ? variables_[code / 2] : -variables_[code / 2];
}

Propagator::Clause Propagator::store(std::span<const Code> codes, std::uint32_t tag) {
  if (arena_.size() + codes.size() + kHeader >= std::numeric_limits<Clause>::max()) {
    fail("the DRAT proof has over 4 billion literals; let the solver write LRAT");
  }
  const auto clause = static_cast<Clause>(arena_.size());
  arena_.insert(arena_.end(), {static_cast<std::uint32_t>(codes.size()), tag});
  arena_.insert(arena_.end(), codes.begin(), codes.end());
  if (codes.empty()) arena_.push_back(0);  // so that codes() points into the arena
  return clause;
}

void Propagator::order_for_watching(Clause clause) {
  const auto rank = [&](Code code) { return value(code) < 0 ? position(code) : trail_.size(); };
  const std::span<Code> all = codes(clause);
  for (auto first = all.begin(); first != all.end() && first - all.begin() < 2; ++first) {
    std::iter_swap(first, std::max_element(first, all.end(),
                                           [&](Code a, Code b) { return rank(a) < rank(b); }));
  }
}

void Propagator::watch(Clause clause, bool core) {
  const std::span<Code> all = codes(clause);
  if (all.size() < 2) return;
  watches_[core][all[0]].push_back({clause, all[1]});
  watches_[core][all[1]].push_back({clause, all[0]});
}

void Propagator::unwatch(Clause clause, bool core) {
  const std::span<Code> all = codes(clause);
  if (all.size() < 2) return;
  for (const Code code : all.first(2)) {
    std::vector<Watch>& list = watches_[core][code];
    *std::find_if(list.rbegin(), list.rend(), [&](Watch watch) { return watch.clause == clause; }) =
        list.back();
    list.pop_back();
  }
}

void Propagator::assign(Code code, Clause reason) {
  values_[code] = 1;
  values_[code ^ 1] = -1;
  reasons_[code / 2] = reason;
  positions_[code / 2] = trail_.size();
  trail_.push_back(code);
}

Propagator::Clause Propagator::visit(Code falsified, bool core) {
  std::vector<Watch>& list = watches_[core][falsified];
  const std::int8_t* const values = values_.data();
  Watch* kept = list.data();
  const Watch* next = kept;
  const Watch* const end = next + list.size();
  Clause conflict = kNone;
  while (next != end && conflict == kNone) {
    const Watch watch = *kept++ = *next++;
    if (values[watch.blocker] > 0) continue;
    const std::span<Code> all = codes(watch.clause);
    const Code other = all[0] ^ all[1] ^ falsified;
    kept[-1].blocker = other;
    if (values[other] > 0) continue;
    const auto spare =
        std::find_if(all.begin() + 2, all.end(), [&](Code code) { return values[code] >= 0; });
    if (spare != all.end()) {
      all[0] = other;
      all[1] = std::exchange(*spare, falsified);
      watches_[core][all[1]].push_back({watch.clause, other});
      --kept;
    } else if (values[other] == 0) {
      assign(other, watch.clause);
    } else {
      conflict = watch.clause;
    }
  }
  list.erase(list.begin() + (kept - list.data()), list.begin() + (next - list.data()));
  return conflict;
}

Propagator::Clause Propagator::propagate() {
  Clause conflict = kNone;
  while (conflict == kNone && visited_[0] < trail_.size()) {
    const bool core = visited_[1] < trail_.size();
    conflict = visit(trail_[visited_[core]++] ^ 1, core);
  }
  return conflict;
}

void Propagator::backtrack(std::size_t length) {
  for (const Code code : std::span(trail_).subspan(length)) values_[code] = values_[code ^ 1] = 0;
  trail_.resize(length);
  for (std::size_t& visited : visited_) visited = std::min(visited, length);
}

}  // namespace bnn::proof
