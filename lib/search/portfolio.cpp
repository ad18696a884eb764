// The `auto` engine. A region that enumeration covers at once gets nothing else. One that it can
// cover in time gets search and SAT beside it, each for a small part of that time: search finds
// most witnesses far sooner, and SAT can exploit structure. Past that, search and SAT share evenly.
#include <algorithm>
#include <array>
#include <atomic>
#include <limits>
#include <utility>

#include "lib/base/parallel.hpp"
#include "lib/search/engines.hpp"
#include "lib/search/enumerate/sweep.hpp"

namespace bnn::search {
namespace {

constexpr double kAtOnce = 2 * kMillisecond;
constexpr double kWithinReach = 30 * 24 * 3600e9;    // a month of one core
constexpr std::int64_t kMostSatWeights = 2'000'000;  // some 25 million clauses
constexpr Effort kEndless = std::numeric_limits<Effort>::max();

bool decides(const Finding& finding) {
  return finding.kind == Finding::Kind::Found || finding.kind == Finding::Kind::Refuted;
}

// An engine that may spend only so much.
struct Member {
  Finding advance(Effort effort, int threads) {
    effort = std::min(effort, allowance);
    if (!engine || effort <= 0 || stopped()) return {};
    allowance -= effort;
    Finding finding = engine->advance(effort, threads);
    if (finding.kind != Finding::Kind::GaveUp) return finding;
    *this = {};
    return {};
  }

  std::unique_ptr<Decider> engine;
  Effort allowance = 0;
};

class Portfolio : public Decider {
 public:
  Portfolio(const std::shared_ptr<const Circuit>& circuit, CircuitSource for_sat, Encoding encoding,
            std::uint64_t seed) {
    const std::shared_ptr<const Space> space = make_space(circuit);
    const double total = sweep_effort(*space);
    const auto part = [&](int parts) {
      return total <= kWithinReach ? static_cast<Effort>(total / parts) : kEndless;
    };
    if (total <= kWithinReach) enumeration_ = {enumerator(space), kEndless};
    if (total <= kAtOnce) return;
    search_ = {
        local_search(circuit->pairs ? make_space(circuit, Sides::Apart) : space, seed, kEndless),
        part(8)};
    if (weight_count(*circuit) <= kMostSatWeights) {
      sat_.allowance = part(32);
      make_sat_ = [=, source = std::move(for_sat)] {
        return embedded_sat(source(), encoding, seed);
      };
    }
  }

  Finding advance(Effort effort, int threads) override {
    // Most witnesses fall to the first slices, before SAT could even load.
    constexpr Effort kHeadStart = 64 * kMillisecond;
    if (make_sat_ && std::min(effort, sat_.allowance) >= kHeadStart) {
      sat_.engine = std::exchange(make_sat_, nullptr)();
    }
    if (!enumeration_.engine) return search_beside_sat(effort, threads);
    if (Finding finding = search_.advance(effort, threads); decides(finding)) return finding;
    Finding finding = enumeration_.advance(effort, threads);
    if (decides(finding)) return finding;
    Finding other = sat_.advance(effort / 4, threads);
    return decides(other) ? other : finding;
  }

 private:
  // Where both find a witness, the search's counts, so threads do not change the answer.
  Finding search_beside_sat(Effort effort, int threads) {
    if (!sat_.engine) return search_.advance(effort, threads);
    std::array<Finding, 2> findings;
    std::atomic<bool> refuted = false;
    const auto winner = first_success(2, threads, [&](const Task& task) {
      const Control control({.cancelled = [&] { return refuted.load(); }});
      Finding& finding = findings[task.index];
      finding = task.index == 0 ? search_.advance(effort, std::max(threads - 1, 1))
                                : sat_.advance(effort, 1);
      if (finding.kind == Finding::Kind::Refuted) refuted = true;
      return decides(finding);
    });
    return winner ? findings[*winner] : Finding{};
  }

  Member search_, enumeration_, sat_;
  std::function<std::unique_ptr<Decider>()> make_sat_;
};

}  // namespace

std::unique_ptr<Decider> portfolio(const std::shared_ptr<const Circuit>& circuit,
                                   CircuitSource for_sat, Encoding encoding, std::uint64_t seed) {
  return std::make_unique<Portfolio>(circuit, std::move(for_sat), encoding, seed);
}

}  // namespace bnn::search
