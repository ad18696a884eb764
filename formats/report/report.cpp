#include "formats/report/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "formats/image/layout.hpp"
#include "formats/map/json.hpp"
#include "formats/report/wording.hpp"

namespace bnn {
namespace {

constexpr std::size_t kMostListedChanges = 300;
constexpr std::size_t kListWidth = 96;

// A decimal of any length as mantissa * 10^exponent.
std::pair<double, std::int64_t> scientific(const std::string& decimal) {
  const std::string leading = decimal.substr(0, 17);
  return {std::stod(leading), std::ssize(decimal) - std::ssize(leading)};
}

// Regions can be far larger than a double holds, so the exponent is kept apart.
std::string fraction_text(const Answer::Tally& tally, int digits) {
  const auto [count, count_exponent] = scientific(tally.count);
  const auto [region, region_exponent] = scientific(tally.region_size);
  if (count == 0 || region == 0) return "0";
  const std::int64_t exponent = count_exponent - region_exponent;
  if (std::abs(exponent) < 280) {
    return fmt::format("{:.{}g}", count / region * std::pow(10.0, exponent), digits);
  }
  const double shift = std::floor(std::log10(count / region));
  return fmt::format("{:.{}g}e{}", count / region / std::pow(10.0, shift), digits,
                     exponent + static_cast<std::int64_t>(shift));
}

std::vector<int> changed_inputs(const Replay& replay) {
  std::vector<int> changed;
  for (int input = 0; input < std::ssize(replay.before); ++input) {
    if (replay.before[input] != replay.after[input]) changed.push_back(input);
  }
  return changed;
}

bool has_integer_change(const Query& query, const Replay& replay) {
  return !replay.before.empty() && query.model->domain.kind == InputDomain::Kind::Integers;
}

std::string classes_text(const Query& query, const Replay& replay) {
  const std::vector<ClassIndex>& classes = replay.classes;
  if (query.property == Property::Universal) {
    std::string text = fmt::format("{} of {} images fooled:", replay.fooled_images, classes.size());
    for (std::size_t image = 0; image < classes.size(); ++image) {
      text += fmt::format(" {}->{}", query.labels[image].value, classes[image].value);
    }
    return text;
  }
  if (classes.size() == 1) return std::to_string(classes[0].value);
  if (!query.other) return fmt::format("{} -> {}", classes[0].value, classes[1].value);
  return fmt::format("{} (model), {} (other)", classes[0].value, classes[1].value);
}

std::string place_text(const Layout& layout, int input) {
  if (layout.height == 1) return fmt::format("[{}]", input);
  const int pixel =
      layout.channels_first ? input % (layout.height * layout.width) : input / layout.channels;
  const std::string channel =
      layout.channels > 1 ? fmt::format(",{}", layout.channel_of(input)) : "";
  return fmt::format("[{},{}{}]", pixel / layout.width, pixel % layout.width, channel);
}

std::string changes_text(const Query& query, const Replay& replay) {
  const Layout layout = layout_of(query.model->graph.input_shape);
  const std::vector<int> changed = changed_inputs(replay);
  std::string text = fmt::format("changed:  {} of {} inputs", changed.size(), replay.before.size());
  if (!changed.empty() && layout.height > 1) {
    text += layout.channels > 1 ? ", as [row,column,channel]" : ", as [row,column]";
  }
  std::size_t width = kListWidth;
  for (std::size_t listed = 0; listed < changed.size(); ++listed) {
    if (listed == kMostListedChanges) {
      return text + fmt::format("\n  and {} more; --json lists all\n", changed.size() - listed);
    }
    const int input = changed[listed];
    const std::string entry = fmt::format("  {} {}->{}", place_text(layout, input),
                                          replay.before[input], replay.after[input]);
    width += entry.size();
    if (width > kListWidth) {
      text += '\n';
      width = entry.size();
    }
    text += entry;
  }
  return text + '\n';
}

std::string_view evidence_text(const Answer& answer) {
  if (answer.tally) return answer.checked ? "counted" : "the counter's claim, not checked";
  if (answer.verdict == Verdict::Sat) return "the witness was replayed on the float graph";
  if (answer.verdict == Verdict::Unsat) {
    return answer.checked ? "proved" : "the solver's claim, not checked without a proof (--proof)";
  }
  return answer.checked ? "the witness was replayed on the float graph, and nothing is nearer"
                        : "the witness was replayed on the float graph; that nothing is nearer "
                          "is the solver's claim, not checked";
}

std::string cost_text(const Query& query, const Answer& answer) {
  std::string text;
  if (query.minimize && answer.witness && answer.replay.cost) {
    text += fmt::format("cost:     {} ({})\n", *answer.replay.cost,
                        answer.verdict == Verdict::Optimum ? "optimal" : "best so far");
  }
  if (answer.lower_bound && answer.verdict != Verdict::Optimum) {
    text += fmt::format("bound:    no witness costs less than {}\n", *answer.lower_bound);
  }
  return text;
}

std::string tally_text(const Query& query, const Answer::Tally& tally) {
  return fmt::format("count:    {}{} of {} {} (fraction {}){}\n", tally.exact ? "" : "about ",
                     tally.count, tally.region_size,
                     query.count == Count::Patterns ? "patterns" : "in the region",
                     fraction_text(tally, 6), tally.exact ? "" : ", estimated " + tally.guarantee);
}

void add_witness_members(const Query& query, const Replay& replay, JsonMembers& members) {
  members.emplace_back("cost", to_json(replay.cost));
  members.emplace_back(
      "classes", json_array(replay.classes, [](ClassIndex index) { return to_json(index.value); }));
  if (query.property == Property::Universal) {
    members.emplace_back("fooled_images", to_json(replay.fooled_images));
  }
  if (!has_integer_change(query, replay)) return;
  const auto cost_json = [&](Norm norm) {
    return to_json(cost_between(norm, replay.before, replay.after));
  };
  members.emplace_back("norms", json_object({{"l0", cost_json(Norm::Zero)},
                                             {"l1", cost_json(Norm::One)},
                                             {"l2_squared", cost_json(Norm::Two)},
                                             {"linf", cost_json(Norm::Infinity)}}));
  members.emplace_back("changed", json_array(changed_inputs(replay), [&](int input) {
                         return fmt::format("[{},{},{}]", input, replay.before[input],
                                            replay.after[input]);
                       }));
}

std::string unless_empty(const std::string& text) { return text.empty() ? "" : to_json(text); }

}  // namespace

ExitCode exit_code(Verdict verdict) {
  if (verdict == Verdict::Sat) return ExitCode::Witness;
  if (verdict == Verdict::Unsat) return ExitCode::NoWitness;
  return verdict == Verdict::Optimum ? ExitCode::Optimum : ExitCode::Success;
}

std::string report_text(const Query& query, const Answer& answer) {
  std::string text = fmt::format("verdict:  {}\nmeaning:  {}\n", name_of(answer.verdict),
                                 claim_text(query, answer));
  if (answer.verdict != Verdict::Unknown) {
    text += fmt::format("evidence: {}\n", evidence_text(answer));
  }
  if (!answer.source.empty()) text += fmt::format("source:   {}\n", answer.source);
  if (!answer.note.empty()) text += fmt::format("note:     {}\n", answer.note);
  if (answer.tally) text += tally_text(query, *answer.tally);
  text += cost_text(query, answer);
  if (!answer.witness) return text;
  const Replay& replay = answer.replay;
  if (!replay.classes.empty()) text += fmt::format("classes:  {}\n", classes_text(query, replay));
  if (!has_integer_change(query, replay)) return text;
  return text + fmt::format("norms:    {}\n", norms_text(replay.before, replay.after)) +
         changes_text(query, replay);
}

std::string report_json(const Query& query, const Answer& answer, const ReportFields& extra) {
  JsonMembers members;
  for (const auto& [key, value] : extra) {
    members.emplace_back(key, std::visit([](const auto& held) { return to_json(held); }, value));
  }
  members.insert(members.end(), {{"verdict", to_json(name_of(answer.verdict))},
                                 {"checked", to_json(answer.checked)},
                                 {"property", to_json(name_of(query.property))},
                                 {"norm", to_json(name_of(query.norm))},
                                 {"masked", to_json(!query.mask.empty())},
                                 {"source", unless_empty(answer.source)},
                                 {"note", unless_empty(answer.note)},
                                 {"lower_bound", to_json(answer.lower_bound)}});
  if (const std::optional<Answer::Tally>& tally = answer.tally) {
    members.insert(members.end(), {{"count", to_json(tally->count)},
                                   {"exact", to_json(tally->exact)},
                                   {"guarantee", unless_empty(tally->guarantee)},
                                   {"region_size", to_json(tally->region_size)},
                                   {"fraction", fraction_text(*tally, 15)}});
  }
  if (answer.witness) add_witness_members(query, answer.replay, members);
  return json_object(members) + '\n';
}

}  // namespace bnn
