// The `auto` engine. Enumeration's cost is known beforehand; the cut engine's is not, but it wins
// where the first layer is narrow or sparse. Whichever suits the circuit leads, and the other gets
// a small share. Local search finds most witnesses far sooner than both, and SAT can exploit
// logical structure: their shares grow when neither of the two is getting anywhere.
#include <algorithm>
#include <array>
#include <atomic>
#include <limits>
#include <utility>

#include "lib/base/parallel.hpp"
#include "lib/circuit/layers.hpp"
#include "lib/search/cut/cut_search.hpp"
#include "lib/search/engines.hpp"
#include "lib/search/enumerate/sweep.hpp"

namespace bnn::search {
namespace {

constexpr double kAtOnce = 2 * kMillisecond, kLongSweep = 1000 * kMillisecond;
constexpr double kWithinReach = 30 * 24 * 3600e9;    // a month of one core
constexpr std::int64_t kMostSatWeights = 2'000'000;  // some 25 million clauses
// Most queries are over before a follower could even set itself up.
constexpr Effort kShortLead = 3 * kMillisecond, kLongLead = 64 * kMillisecond;

constexpr Effort kCutLeadForWeight = 200;  // several times what setting it up takes
// Neither inputs nor neurons can be branched through where there are more.
constexpr std::int64_t kWidestCut = 256;

bool decides(const Finding& finding) {
  return finding.kind == Finding::Kind::Found || finding.kind == Finding::Kind::Refuted;
}

// Whether the first layer has fewer open sums than there are free variables, or each reads few.
bool suits_cut(const Circuit& circuit) {
  if (weight_count(circuit) > kMostTreeWeights) return false;
  if (!circuit.splits.empty()) return true;
  std::int64_t variables = 0, sums = 0, terms = 0;
  for (const Choice& choice : circuit.legend.choices) variables += std::ssize(choice.variables);
  const Depths depths(circuit);
  for (const Block& block : circuit.blocks) {
    if (!block.weights || depths.of(block).sums > 1) continue;
    for_each_row(block, [&](const LinearSum& sum, auto /*gates*/) {
      ++sums;
      terms += std::ssize(sum.terms);
    });
  }
  // A table's few features leave the sums too little room for a pattern of them to say much.
  constexpr std::int64_t kFewInputs = 16;
  const std::int64_t inputs = std::ssize(circuit.legend.choices);
  if (inputs <= kFewInputs && sums >= inputs) return false;
  // Under a budget most variables stay as they are, so their number says little.
  const bool is_narrow = sums < variables && !circuit.budget;
  return std::min(sums, variables) <= kWidestCut && (is_narrow || 4 * terms <= sums * variables);
}

// An engine that is made at its first turn, and dropped if it gives up.
struct Member {
  Finding advance(double effort, int threads) {
    if (!make || effort < 1 || stopped()) return {};
    if (!engine) engine = make();
    spent += effort;
    Finding finding = engine->advance(static_cast<Effort>(effort), threads);
    progress = finding.progress;
    if (finding.kind != Finding::Kind::GaveUp) return finding;
    *this = {};
    return {};
  }

  std::function<std::unique_ptr<Decider>()> make;
  std::unique_ptr<Decider> engine;
  double spent = 0, progress = 0;
};

// Of one slice.
struct Shares {
  double cut = 0, search = 0, sat = 0, enumeration = 0;
};

class Portfolio : public Decider {
 public:
  Portfolio(const std::shared_ptr<const Circuit>& circuit, const Limits& limits,
            CircuitSource with_budget_gates, Encoding encoding, std::uint64_t seed)
      : with_budget_gates_(std::move(with_budget_gates)) {
    const std::shared_ptr<const Space> space = make_space(circuit, limits);
    sweep_ = sweep_effort(*space);
    if (sweep_ <= kWithinReach) enumeration_.make = [=] { return enumerator(space); };
    if (sweep_ <= kAtOnce) return;
    if (!circuit->budget || circuit->pairs) whole_ = circuit;
    search_.make = [=] {
      return local_search(circuit->pairs ? make_space(circuit, {}, Sides::Apart) : space, seed,
                          std::numeric_limits<Effort>::max());
    };
    const std::int64_t weights = weight_count(*circuit);
    cut_start_ = std::max(kLongLead, kCutLeadForWeight * weights);
    // Under a budget the search's witnesses are nearer, which is what minimizing needs.
    search_start_ = circuit->budget ? 0 : kShortLead;
    if (weights <= kMostTreeWeights)
      cut_.make = [this] { return std::make_unique<CutSearch>(whole()); };
    if (weights <= kMostSatWeights)
      sat_.make = [=, this] { return embedded_sat(whole(), encoding, seed); };
    // Budget gates on raw values can outnumber the network's.
    const std::vector<Choice>& choices = circuit->legend.choices;
    cut_leads_ =
        (whole_ || std::none_of(choices.begin(), choices.end(), std::mem_fn(&Choice::is_binary))) &&
        suits_cut(*circuit);
  }

  Finding advance(Effort effort, int threads) override {
    const Shares shares = cut_leads_ && cut_.make ? behind_cut() : behind_search();
    const auto slice = static_cast<double>(effort);
    elapsed_ += slice;
    Finding finding = search_beside_sat(shares.search * slice, shares.sat * slice, threads);
    if (!decides(finding)) finding = cut_.advance(shares.cut * slice, threads);
    if (!decides(finding)) finding = enumeration_.advance(shares.enumeration * slice, threads);
    finding.progress = std::max(cut_.progress, enumeration_.progress);
    return finding;
  }

 private:
  const std::shared_ptr<const Circuit>& whole() {
    if (!whole_) whole_ = with_budget_gates_();
    return whole_;
  }

  // Sibling branches are far from equal, so less progress than this says little.
  bool gets_on() const { return cut_.progress > 0.01; }

  Shares behind_cut() const {
    return {.cut = 1,
            .search = elapsed_ < search_start_ ? 0
                      : gets_on()              ? 0.125
                                               : 0.5,
            .sat = elapsed_ < kLongLead ? 0
                   : gets_on()          ? 0.0625
                                        : 0.25,
            .enumeration = sweep_ > 4 * elapsed_ ? 0.0 : 4.0};
  }

  Shares behind_search() const {
    // In a long sweep neighbouring points share most of their work, which its effort ignores.
    const double real_sweep = std::max(std::min(sweep_, kLongSweep), sweep_ / 4);
    const auto within = [&](const Member& member, double part, double share) {
      return !enumeration_.make || member.spent < part * real_sweep ? share : 0;
    };
    const bool outruns = gets_on() && cut_.progress > enumeration_.progress;
    return {.cut = elapsed_ < cut_start_ ? 0
                   : outruns             ? 1
                                         : within(cut_, 1.0 / 16, 0.125),
            .search = within(search_, 1.0 / 8, 1),
            .sat = elapsed_ < kLongLead ? 0 : within(sat_, 1.0 / 32, enumeration_.make ? 0.25 : 1),
            .enumeration = 1};
  }

  // Where both find a witness, the search's counts, so threads do not change the answer.
  Finding search_beside_sat(double for_search, double for_sat, int threads) {
    if (for_sat == 0 || !sat_.make) return search_.advance(for_search, threads);
    std::array<Finding, 2> findings;
    std::atomic<bool> refuted = false;
    const auto winner = first_success(2, threads, [&](const Task& task) {
      const Control control({.cancelled = [&] { return refuted.load(); }});
      Finding& finding = findings[task.index];
      // SAT's turn is the shorter one, and then leaves its core to the search.
      finding = task.index == 0
                    ? search_.advance(for_search,
                                      for_sat < for_search ? threads : std::max(threads - 1, 1))
                    : sat_.advance(for_sat, 1);
      if (finding.kind == Finding::Kind::Refuted) refuted = true;
      return decides(finding);
    });
    return winner ? findings[*winner] : Finding{};
  }

  CircuitSource with_budget_gates_;
  std::shared_ptr<const Circuit> whole_;
  double sweep_ = 0;  // the effort to enumerate the region
  double elapsed_ = 0;
  Effort cut_start_ = 0, search_start_ = 0;  // of each while it follows
  bool cut_leads_ = false;
  Member cut_, search_, sat_, enumeration_;
};

}  // namespace

std::unique_ptr<Decider> portfolio(const std::shared_ptr<const Circuit>& circuit,
                                   const Limits& limits, CircuitSource with_budget_gates,
                                   Encoding encoding, std::uint64_t seed) {
  return std::make_unique<Portfolio>(circuit, limits, std::move(with_budget_gates), encoding, seed);
}

}  // namespace bnn::search
