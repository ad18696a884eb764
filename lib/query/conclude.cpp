#include "lib/query/conclude.hpp"

#include <algorithm>

#include "lib/base/error.hpp"
#include "lib/query/nearby.hpp"
#include "lib/query/region.hpp"

namespace bnn {
namespace {

bool is_less(const std::string& decimal, const std::string& other) {
  return decimal.size() != other.size() ? decimal.size() < other.size() : decimal < other;
}

void add_reason(Answer& answer, Reason reason) {
  if (!answer.has_reason(reason.kind)) answer.reasons.push_back(std::move(reason));
}

void take_model(const Query& query, const Legend& legend, const Outcome& outcome, Answer& answer) {
  Witness witness = decode(query, legend, *outcome.model);
  Replay replayed = replay(query, witness);
  // A claimed optimum is that of the model itself.
  if (!replayed.holds() && !replayed.doubt.empty() && outcome.evidence == Evidence::Claim &&
      !outcome.refuted && !query.minimize) {
    if (std::optional<Witness> near = witness_near(query, legend, *outcome.model)) {
      witness = std::move(*near);
      replayed = replay(query, witness);
    }
  }
  if (replayed.holds()) {
    answer = {.verdict = Verdict::Sat,
              .evidence = Evidence::Witness,
              .source = outcome.source,
              .witness = std::move(witness),
              .replay = std::move(replayed)};
    return;
  }
  // The replay is the witness's where there is one, and an optimum takes its cost from there.
  invariant(!answer.witness);
  answer.replay = std::move(replayed);
  // Gates order squashed outputs by thresholds, which is coarser than comparing two of them.
  // So are their bounds on a sum of real inputs, and on a network whose weights may flip.
  const Graph& graph = query.model->graph;
  const bool reads_outputs = query.traits().asserted || query.is_about_outputs();
  const bool is_coarse = graph.picks_from_softmax ||
                         (reads_outputs && graph.head != Head::Logits) ||
                         query.limits.weight_flips > 0 || sums_inputs(query.assertions.formula);
  if (is_coarse && answer.replay.doubt.empty() && !answer.replay.classes.empty())
    answer.replay.doubt = legend.knife_edge;
  if (answer.replay.doubt.empty()) {
    fail("the model from {} is no witness ({}); {}", outcome.source, answer.replay.fault,
         outcome.evidence == Evidence::Claim ? "is it cut off, damaged, or for another formula?"
                                             : "this is a bug, please report it");
  }
  answer.candidate = std::move(witness);
  answer.reasons = {{Reason::Kind::RoundingDecides, answer.replay.doubt}};
}

void take_refutation(const Legend& legend, Evidence evidence, Answer& answer) {
  // Nothing is cheaper than no change, whatever a formula covers.
  const bool is_free = answer.witness && answer.replay.cost == 0;
  if (legend.gap && !is_free) {
    answer.verdict = answer.witness ? Verdict::Sat : Verdict::Unknown;
    answer.evidence = answer.witness ? Evidence::Witness : Evidence::None;

    return add_reason(answer, *legend.gap);
  }

  answer.reasons.clear();
  answer.verdict = answer.witness ? Verdict::Optimum : Verdict::Unsat;
  answer.evidence = is_free ? Evidence::Witness : evidence;
  if (answer.witness) answer.lower_bound = answer.replay.cost;
}

// A formula with a gap has no more models than any reading has witnesses, and one without no fewer.
void take_count(const Query& query, const Legend& legend, const Outcome& outcome, Answer& answer) {
  Tally found = *outcome.count;
  const std::string size = answer.tally ? answer.tally->region_size : region_size(query, legend);
  if (found.is_exact() && is_less(size, found.low)) {
    fail("the count {} exceeds the region's size {}; is it for another formula?",
         found.low.substr(0, 60), size);
  }
  Tally tally = answer.tally.value_or(Tally{answer.witness ? "1" : "0", size, size});
  const bool is_earlier = legend.gap && legend.gap->kind == Reason::Kind::EarlierEncoder;
  if (!is_earlier && (legend.gap || legend.knife_edge.empty()))
    tally.low = std::min(std::max(tally.low, found.low, is_less), size, is_less);
  if (!legend.gap)
    tally.high = std::max(std::min(tally.high, found.high, is_less), tally.low, is_less);
  const bool is_sharp = !legend.gap && legend.knife_edge.empty();
  if (is_sharp && !found.estimate.empty()) tally.estimate = std::min(found.estimate, size, is_less);
  if (!found.estimate.empty()) tally.guarantee = found.guarantee;
  answer.reasons.clear();
  if (!is_sharp && !tally.is_exact())
    answer.reasons = {is_earlier ? *legend.gap
                                 : Reason{Reason::Kind::CountsDiffer, legend.knife_edge}};
  const bool has_witness = tally.low != "0" || !tally.estimate.empty();
  answer.verdict = tally.high == "0" ? Verdict::Unsat
                   : has_witness     ? Verdict::Sat
                                     : Verdict::Unknown;
  answer.evidence = outcome.evidence;
  answer.tally = std::move(tally);
}

}  // namespace

Answer conclude(const Query& query, const Legend& legend, const Outcome& outcome, Answer known) {
  if (outcome.model) take_model(query, legend, outcome, known);
  if (known.source.empty()) known.source = outcome.source;
  if (!outcome.source.empty() && !known.source.ends_with(outcome.source))
    known.source += ", then " + outcome.source;
  if (outcome.count) take_count(query, legend, outcome, known);
  // A solver's optimum is the cost of its model, which tells nothing if that is no witness.
  if (outcome.refuted && (known.witness || !outcome.model))
    take_refutation(legend, outcome.evidence, known);
  return known;
}

}  // namespace bnn
