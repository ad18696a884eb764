#include "formats/report/wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "formats/report/report.hpp"
#include "formats/stream/text.hpp"

namespace bnn {
namespace {

// General words fit every image and radius of a data set.
enum class Words { Particular, General };

std::string region_text(const Query& query, std::string_view centre, Words words) {
  std::string text;
  if (words == Words::General && !query.shares_radius() &&
      (query.budget || (query.minimize && query.limits.radii.empty()))) {
    text += fmt::format(" within L{} distance epsilon{}",
                        query.norm == Norm::Infinity ? "-infinity" : name_of(query.norm), centre);
  } else if (query.budget) {
    text += fmt::format(" within {}{}", distance_text(query.norm, *query.budget), centre);
  }
  if (!query.mask.empty()) {
    const auto count = std::ranges::count(query.mask, true);
    text +=
        fmt::format(" that changes only the {} input{} of the mask", count, count == 1 ? "" : "s");
  }
  const Limits& limits = query.limits;
  if (!limits.radii.empty())
    text += fmt::format("{} within each feature's radius{}", query.budget ? " and" : "",
                        query.budget ? "" : centre);
  if (limits.patch)
    text += fmt::format(" that changes only one {}x{} patch", limits.patch->height,
                        limits.patch->width);
  if (limits.weight_flips > 0)
    text += fmt::format(", with up to {} flipped weight{},", limits.weight_flips,
                        limits.weight_flips == 1 ? "" : "s");
  if (!query.excluded.empty()) text += ", away from the excluded points,";
  return text;
}

std::string ordered_step_text(const Query& query) {
  std::vector<std::string> moves;
  for (const int sign : {1, -1}) {
    std::vector<std::string> names;
    for (int input = 0; input < query.limits.orders.size(); ++input) {
      if (query.limits.orders[input].sign == sign)
        names.push_back(query.feature_names.empty() ? fmt::format("input {}", input)
                                                    : on_one_line(query.feature_names[input]));
    }
    constexpr std::size_t kMostNames = 8;
    if (names.size() > kMostNames) names = {fmt::format("{} inputs", names.size())};
    if (!names.empty()) moves.push_back((sign > 0 ? "raises " : "lowers ") + join(names, " or "));
  }
  return fmt::format("step that only {}{}", join(moves, " or "),
                     query.images.empty() ? "" : ", with all else as in the image,");
}

// What a witness is, as a subject and a predicate.
std::pair<std::string, std::string> witness_text(const Query& query,
                                                 Words words = Words::Particular) {
  const std::string input = "input" + region_text(query, " of the image", words);
  const std::string or_tie = query.ties == Ties::Violate ? ", ties included" : "";
  const auto reached = [&](const std::string& otherwise) {
    return (query.target ? fmt::format("class {}", query.target->value) : otherwise) + or_tie;
  };
  const char* output = query.model->graph.logit_count == 1 ? "the output" : "an output";
  const std::string far = query.tolerance ? fmt::format(" by more than {}", *query.tolerance) : "";
  const std::string moves = fmt::format("moves {}{}", output, far);
  switch (query.property) {
    case Property::Monotonicity:
      return {
          ordered_step_text(query) + region_text(query, "", words),
          query.is_about_outputs() ? fmt::format("lowers {}{}", output, far) : "lowers the class"};
    case Property::Robustness:
      if (query.tolerance) return {input, moves};
      if (words == Words::General) return {input, "gets " + reached("another class")};
      return {input,
              "gets " + reached(fmt::format("a class other than {}", query.labels.front().value))};
    case Property::GlobalRobustness: {
      const std::string margin =
          query.margin > 0 ? fmt::format(" from a class that leads by {}", query.margin) : "";
      return {"step between two inputs" + region_text(query, "", words),
              query.tolerance ? moves : "leads" + margin + " to " + reached("another class")};
    }
    case Property::Universal:
      return {"single perturbation" + region_text(query, "", words),
              fmt::format("gives at least {} of the {} images {}", query.images_to_fool,
                          query.images.size(), reached("a class other than their label"))};
    case Property::Equivalence:
      if (query.tolerance) return {input, "gets outputs from the two models that differ" + far};
      return {input, "gets different classes from the two models" +
                         (query.target ? ", with the target " + reached("") : or_tie)};
    case Property::Inversion:
      return {input, "gets " + reached("")};
    case Property::Assertions:
      break;
  }
  return {query.other ? "pair of inputs" : input, "satisfies the assertions"};
}

}  // namespace

std::string reason_text(const Reason& reason) {
  const std::string& detail = reason.detail;
  switch (reason.kind) {
    case Reason::Kind::Grid:
      return "the inputs are real numbers, and only a grid of them was searched";
    case Reason::Kind::EveryReading:
      return "no input was shown to be a witness in every runtime, given knife edges such as " +
             detail;
    case Reason::Kind::Shard:
      return fmt::format("the formula holds only shard {} of the cubes", detail);
    case Reason::Kind::EarlierEncoder:
      return fmt::format(
          "the formula is from encoder revision 1, which did not cover every runtime's rounding of "
          "{}; compile it again",
          detail);
    case Reason::Kind::RoundingDecides:
      return "whether the input found is a witness depends on the runtime: it lies on a knife edge "
             "at " +
             detail;
    case Reason::Kind::CountsDiffer:
      return "the count may differ between runtimes, given knife edges such as " + detail;
    case Reason::Kind::TimeLimit:
      return "time limit reached";
    case Reason::Kind::Interrupted:
      return "interrupted";
    case Reason::Kind::Remark:
      break;
  }
  return detail;
}

std::string note_text(const Answer& answer) {
  std::string text;
  for (const Reason& reason : answer.reasons)
    text += (text.empty() ? "" : "; ") + reason_text(reason);
  return text;
}

std::string count_text(const Tally& tally) { return tally.is_exact() ? tally.low : tally.estimate; }

std::string sign_remark(const Query& query) {
  if (query.model->graph.logit_count > 1 || query.traits().asserted || query.is_about_outputs())
    return {};
  return " The network has one output, so this is about its sign alone: class 1 means a positive "
         "score.";
}

std::string meaning_text(const Query& query, const Answer& answer) {
  return claim_text(query, answer) + sign_remark(query);
}

std::string general_claim(const Query& query) {
  const auto [subject, predicate] = witness_text(query, Words::General);
  return fmt::format("no {} {}", subject, predicate);
}

std::string class_text(const Query& query, ClassIndex index) {
  if (query.class_names.empty()) return std::to_string(index.value);
  return fmt::format("{} ({})", index.value, on_one_line(query.class_names[index.value]));
}

std::string distance_text(Norm norm, std::int64_t cost) {
  if (norm == Norm::Infinity) return fmt::format("L-infinity distance {}", cost);
  return fmt::format("{}L{} distance {}", norm == Norm::Two ? "squared " : "", name_of(norm), cost);
}

std::string norms_text(const Point& before, const Point& after) {
  const std::int64_t squared = cost_between(Norm::Two, before, after);
  return fmt::format("L0 {}, L1 {}, L2 {:.6g} (squared {}), L-infinity {}",
                     cost_between(Norm::Zero, before, after),
                     cost_between(Norm::One, before, after),
                     std::sqrt(static_cast<double>(squared)), squared,
                     cost_between(Norm::Infinity, before, after));
}

double plain_value(const InputDomain& domain, int input, InputValue value) {
  if (domain.kind == InputDomain::Kind::Integers) return static_cast<double>(value);
  if (domain.kind == InputDomain::Kind::Steps) return domain.steps[input].at(value);
  return domain.to_float(input, value);
}

std::string value_text(const InputDomain& domain, int input, InputValue value) {
  return fmt::format("{}", plain_value(domain, input, value));
}

std::string claim_text(const Query& query, const Answer& answer) {
  const auto [subject, predicate] = witness_text(query);
  switch (answer.verdict) {
    case Verdict::Sat:
      return fmt::format("Some {} {}.", subject, predicate);
    case Verdict::Unsat:
      return fmt::format("No {} {}.", subject, predicate);
    case Verdict::Optimum:
      return fmt::format("The nearest {} that {} is at {}.", subject, predicate,
                         distance_text(query.norm, answer.replay.cost.value_or(0)));
    case Verdict::Unknown:
      break;
  }
  return fmt::format("It is open whether some {} {}.", subject, predicate);
}

}  // namespace bnn
