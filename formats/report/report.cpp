#include "formats/report/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "formats/image/layout.hpp"
#include "formats/map/json.hpp"

#include "formats/report/witness_table.hpp"
#include "formats/report/wording.hpp"
#include "formats/stream/text.hpp"
#include "lib/network/binary_weights.hpp"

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
std::string fraction_text(const Tally& tally, int digits) {
  const auto [count, count_exponent] = scientific(count_text(tally));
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
  if (query.traits().perturbs) {
    std::string text = fmt::format("{} of {} images fooled:", replay.fooled_images, classes.size());
    for (std::size_t image = 0; image < classes.size(); ++image) {
      text += fmt::format(" {}->{}", query.labels[image].value, classes[image].value);
    }
    return text;
  }
  std::string first = class_text(query, classes.front()), last = class_text(query, classes.back());
  if (classes.size() == 1) return first;
  return query.other ? fmt::format("{} (model), {} (other)", first, last) : first + " -> " + last;
}

std::string place_text(const Layout& layout, int input) {
  if (layout.height == 1) return fmt::format("[{}]", input);
  const int pixel = layout.pixel_of(input);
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

std::string evidence_text(const Answer& answer) {
  const std::string replayed = "the witness was replayed on the float graph";
  if (answer.evidence == Evidence::Witness) return "witness: " + replayed;
  const char* basis = answer.evidence == Evidence::Proof    ? "proved, by a checked proof"
                      : answer.evidence == Evidence::Engine ? "decided here, with no proof checked"
                      : answer.tally                        ? "the counter's claim, not checked"
                                     : "the solver's claim, not checked without a proof (--proof)";
  const bool is_optimum = answer.verdict == Verdict::Optimum;
  return fmt::format("{}: {}{}", name_of(answer.evidence),
                     is_optimum ? replayed + "; that nothing is nearer is " : "", basis);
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

std::string tally_text(const Query& query, const Answer& answer) {
  const Tally& tally = answer.tally.value();
  const std::string whole = fmt::format(
      "of {} {}", tally.region_size, query.count == Count::Patterns ? "patterns" : "in the region");
  if (count_text(tally).empty()) {
    return fmt::format("count:    from {} to {} {}{}\n", tally.low, tally.high, whole,
                       tally.guarantee.empty() ? "" : ", each estimated " + tally.guarantee);
  }
  return fmt::format("count:    {}{} {} (fraction {}){}\n", tally.is_exact() ? "" : "about ",
                     count_text(tally), whole, fraction_text(tally, 6),
                     tally.is_exact() ? "" : ", estimated " + tally.guarantee);
}

Json candidate_json(const Query& query, const Witness& candidate) {
  return json_array(candidate.points, [&](const Point& point) {
    int input = 0;
    return json_array(point, [&](InputValue value) {
      return number_json(plain_value(query.model->domain, input++, value));
    });
  });
}

Json flip_json(const Query& query, std::int32_t weight) {
  const auto [node, output, input] = locate_weight(query.model->graph, weight);
  return {{"node", node}, {"output", output}, {"input", input}};
}

void add_witness_members(const Query& query, const Witness& witness, const Replay& replay,
                         Json& json) {
  json.update({{"cost", replay.cost},
               {"classes", query.is_about_outputs() ? Json() : Json(replay.classes)}});
  if (replay.outputs.size() == 2)
    json["outputs_before"] = json_array(replay.outputs.front(), number_json);
  if (!replay.outputs.empty()) json["outputs"] = json_array(replay.outputs.back(), number_json);
  if (query.limits.weight_flips > 0)
    json["flips"] = json_array(witness.flips, std::bind_front(flip_json, std::cref(query)));
  if (!query.feature_names.empty()) {
    const auto value = [&](const Point& point, int input) {
      return point.empty() ? Json()
                           : number_json(plain_value(query.model->domain, input, point[input]));
    };
    for (int input = 0; input < query.feature_names.size(); ++input) {
      json["features"].push_back({{"name", query.feature_names[input]},
                                  {"before", value(replay.before, input)},
                                  {"after", value(witness.points.back(), input)}});
    }
  }
  if (query.traits().perturbs) json["fooled_images"] = replay.fooled_images;
  if (const auto& difference = replay.difference) {
    json["first_difference"] = {{"neuron", difference->neuron},
                                {"nodes", difference->layers},
                                {"levels", difference->levels}};
  }
  if (!has_integer_change(query, replay)) return;
  const auto cost = [&](Norm norm) { return cost_between(norm, replay.before, replay.after); };
  json["norms"] = {{"l0", cost(Norm::Zero)},
                   {"l1", cost(Norm::One)},
                   {"l2_squared", cost(Norm::Two)},
                   {"linf", cost(Norm::Infinity)}};
  json["changed"] = json_array(changed_inputs(replay), [&](int input) {
    return Json{input, replay.before[input], replay.after[input]};
  });
}

void add_answer_members(const LoadedQuery& loaded, const Scope& scope, const Answer& answer,
                        Json& json) {
  const Query& query = loaded.query;
  const bool has_doubt =
      !query.rival_labels.empty() || (scope.prediction && !scope.prediction->doubt.empty());

  json.update({{"verdict", name_of(answer.verdict)},
               {"checked", answer.checked()},
               {"evidence", unless_empty(name_of(answer.evidence))},
               {"claim", meaning_text(query, answer)},
               {"model_sha256", loaded.model.file.sha256},
               {"other_sha256", loaded.other ? Json(loaded.other->file.sha256) : Json()},
               {"output", unless_empty(loaded.model.output)},
               {"image", unless_empty(loaded.image_name)},
               {"indices", unless_empty(loaded.indices)},
               {"misclassified", scope.misclassified ? Json(true) : Json()},
               {"label_doubt", has_doubt ? Json(true) : Json()},
               {"scaling", scope.scaling},
               {"epsilon", number_json(scope.epsilon)},
               {"network_epsilon", number_json(scope.network_epsilon)},
               {"restriction", unless_empty(scope.restriction)},
               {"knife_edge", name_of(loaded.knife_edges)},
               {"property", name_of(query.property)},
               {"norm", name_of(query.norm)},
               {"masked", !query.mask.empty()},
               {"source", unless_empty(answer.source)},
               {"note", unless_empty(note_text(answer))},
               {"lower_bound", answer.lower_bound}});
  if (const std::optional<Tally>& tally = answer.tally) {
    const std::string count = count_text(*tally);
    json.update({{"count", unless_empty(count)},
                 {"exact", count.empty() ? Json() : Json(tally->is_exact())},
                 {"count_low", tally->low},
                 {"count_high", tally->high},
                 {"guarantee", unless_empty(tally->guarantee)},
                 {"region_size", tally->region_size}});
    if (!count.empty())
      json["fraction"] = number_json(std::strtod(fraction_text(*tally, 15).c_str(), nullptr));
  }
}

}  // namespace

Json answer_json(const LoadedQuery& loaded, const Scope& scope, const Answer& answer, Json first) {
  const Query& query = loaded.query;
  add_answer_members(loaded, scope, answer, first);
  if (answer.candidate) first["candidate"] = candidate_json(query, *answer.candidate);
  if (answer.witness) add_witness_members(query, *answer.witness, answer.replay, first);
  return first;
}

std::string report_text(const LoadedQuery& loaded, const Answer& answer) {
  const Query& query = loaded.query;
  std::string text = fmt::format("verdict:  {}\nmeaning:  {}\n", name_of(answer.verdict),
                                 meaning_text(query, answer));
  if (answer.evidence != Evidence::None)
    text += fmt::format("evidence: {}\n", evidence_text(answer));
  text += Scope(loaded).text();
  if (!answer.source.empty()) text += fmt::format("source:   {}\n", answer.source);
  if (!answer.reasons.empty()) text += fmt::format("note:     {}\n", note_text(answer));
  if (answer.tally) text += tally_text(query, answer);
  text += cost_text(query, answer);
  if (!answer.witness && (!answer.candidate || answer.tally)) return text;
  if (!answer.witness)
    text += "input:    the one in question follows; --json has its values as \"candidate\"\n";
  const Replay& replay = answer.replay;
  if (!replay.classes.empty() && !query.is_about_outputs())
    text += fmt::format("classes:  {}\n", classes_text(query, replay));
  if (!replay.outputs.empty()) text += fmt::format("outputs:  {}\n", outputs_text(replay));
  const Witness& witness = answer.witness ? *answer.witness : answer.candidate.value();
  for (const std::string& flip : flip_texts(query, witness))
    text += fmt::format("flipped:  the weight at {}\n", flip);
  if (!query.feature_names.empty())
    text += aligned_text(feature_table(query, witness, replay), "  ");
  if (replay.difference) {
    const auto& [neuron, layers, levels] = *replay.difference;
    text +=
        fmt::format("differs:  first at neuron {}: level {} in '{}' (model), {} in '{}' (other)\n",
                    neuron, levels[0], layers[0], levels[1], layers[1]);
  }
  if (!has_integer_change(query, replay)) return text;
  return text + fmt::format("norms:    {}\n", norms_text(replay.before, replay.after)) +
         changes_text(query, replay);
}

std::string report_json(const LoadedQuery& loaded, const Answer& answer,
                        std::optional<std::int64_t> number) {
  return json_text(answer_json(loaded, Scope(loaded), answer, {{"witness", number}}));
}

}  // namespace bnn
