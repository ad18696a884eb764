#include "formats/report/scope.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "formats/report/report.hpp"
#include "formats/report/wording.hpp"
#include "formats/stream/text.hpp"
#include "lib/network/binary_weights.hpp"
#include "lib/query/cover.hpp"
#include "lib/query/region.hpp"

namespace bnn {
namespace {

std::string model_text(const ModelSource& source) {
  std::string text = "sha256 " + source.file.sha256;
  for (const HashedFile& file : source.side_files) text += ", data " + file.sha256;
  return source.output.empty() ? text : text + ", output " + source.output;
}

std::string image_text(const LoadedQuery& loaded) {
  if (loaded.indices.empty()) return {};
  const std::string name = loaded.image_name.empty() ? "" : loaded.image_name + ", ";
  if (loaded.indices.size() == 1) return fmt::format("{}index {}", name, loaded.indices.front());
  return fmt::format("{}indices {}", name, fmt::join(loaded.indices, ","));
}

std::string numbers_text(const std::vector<float>& per_input) {
  std::vector<float> distinct;
  for (const float number : per_input) {
    if (std::find(distinct.begin(), distinct.end(), number) == distinct.end())
      distinct.push_back(number);
    if (distinct.size() > 4) return "[one for each input]";
  }
  return distinct.size() == 1 ? fmt::format("{}", distinct[0])
                              : fmt::format("[{}]", fmt::join(distinct, " "));
}

std::string seen_text(const InputDomain& domain) {
  const std::string divide = numbers_text(domain.divide), mean = numbers_text(domain.mean),
                    deviation = numbers_text(domain.deviation);
  std::string text = divide == "1" ? "value" : "value / " + divide;
  if (mean != "0") text += " - " + mean;
  if (deviation != "1") text = fmt::format("({}) / {}", text, deviation);
  return text == "value" ? "each value as it is" : text;
}

std::string scaling_text(const Query& query) {
  if (query.traits().asserted) return "none; the bounds are in the network's own units";
  const InputDomain& domain = query.model->domain;
  if (domain.kind == InputDomain::Kind::Steps)
    return "none; the features are in the network's own units";
  const std::string text = fmt::format("values {} to {}; the network sees {}", domain.ranges[0].low,
                                       domain.ranges[0].high, seen_text(domain));
  return query.other ? text + ", and the other " + seen_text(query.other->domain) : text;
}

std::string features_restriction(const LoadedQuery& loaded) {
  const Query& query = loaded.query;
  std::vector<std::string> moves;
  for (int input = 0; input < query.feature_names.size(); ++input) {
    const double step = query.model->domain.steps[input].step;
    const std::int64_t radius = query.limits.radius(input);
    const auto has_input = [&](const OneHotGroup& group) {
      return std::ranges::count(group.inputs, input) > 0;
    };
    if (!may_change(query, input)) continue;
    if (const auto group = std::ranges::find_if(query.limits.groups, has_input);
        group != query.limits.groups.end()) {
      const auto moves_too = [&](int member) {
        return member != input && may_change(query, member);
      };
      if (std::ranges::any_of(group->inputs, moves_too))
        moves.push_back(fmt::format("{} (one-hot in {})", query.feature_names[input], group->name));
      continue;
    }
    const std::string limit =
        radius == Limits::kAnyChange
            ? ""
            : fmt::format("up to {:.9g} ", step * static_cast<double>(radius));
    moves.push_back(fmt::format("{} {}in steps of {}", query.feature_names[input], limit, step));
  }
  return moves.empty() ? "no feature changes" : "these features change: " + join(moves, ", ");
}

std::string restriction_text(const LoadedQuery& loaded) {
  const Query& query = loaded.query;
  std::vector<std::string> parts;
  if (!query.mask.empty()) {
    parts.push_back(
        fmt::format("only {} of the {} inputs may change ({})",
                    std::count(query.mask.begin(), query.mask.end(), true), query.mask.size(),
                    loaded.salient ? fmt::format("salient {}", *loaded.salient) : "mask"));
  }
  if (!query.feature_names.empty()) parts.push_back(features_restriction(loaded));
  if (const std::optional<Patch>& patch = query.limits.patch)
    parts.push_back(fmt::format("only one {}x{} patch may change", patch->height, patch->width));
  if (query.limits.weight_flips > 0)
    parts.push_back(fmt::format("up to {} of the {} binary weights may flip",
                                query.limits.weight_flips,
                                binary_weights(query.model->network).size()));
  if (query.target && query.traits().needs != "target")
    parts.push_back(fmt::format("only class {} is a target", query.target->value));
  if (!query.excluded.empty())
    parts.push_back(
        fmt::format("{} points and their surroundings are excluded", query.excluded.size()));
  if (is_sampled(query))
    parts.emplace_back("witnesses are sought only on a grid of the real inputs");
  return fmt::format("{}", fmt::join(parts, "; "));
}

std::string rounding_text(KnifeEdges knife_edges) {
  if (knife_edges == KnifeEdges::All) return "any float32 runtime";
  return knife_edges == KnifeEdges::Sums ? "only runtimes that differ from the interpreter in the "
                                           "order of an inexact sum (--knife-edge sums)"
                                         : "only the interpreter (--knife-edge none)";
}

}  // namespace

Scope::Scope(const LoadedQuery& loaded)
    : model(model_text(loaded.model)),
      other(loaded.other ? model_text(*loaded.other) : ""),
      image(image_text(loaded)),
      scaling(scaling_text(loaded.query)),
      restriction(restriction_text(loaded)),
      rounding(rounding_text(loaded.knife_edges)) {
  const Query& query = loaded.query;
  if (query.budget) {
    const auto budget = static_cast<double>(*query.budget);
    epsilon = query.norm == Norm::Two ? std::sqrt(budget) : budget;
    radius = fmt::format("{} changed inputs", *query.budget);
  }
  if (loaded.shared_radius) epsilon = loaded.shared_radius;
  if (epsilon && query.norm != Norm::Zero && !query.feature_names.empty()) {
    radius = fmt::format("{:g} in the features' steps (norm {}){}", *epsilon, name_of(query.norm),
                         loaded.shared_radius ? ", for those without their own" : "");
  } else if (query.budget && query.norm != Norm::Zero) {
    const InputDomain& domain = query.model->domain;
    std::vector<double> steps;
    for (std::size_t input = 0; input < domain.divide.size(); ++input)
      steps.push_back(1 / std::fabs(double{domain.divide[input]} * domain.deviation[input]));
    const auto [finest, coarsest] = std::minmax_element(steps.begin(), steps.end());
    network_epsilon = *epsilon * *coarsest;
    radius =
        fmt::format("{:g} in input steps (norm {}); the network sees {}{:g}", *epsilon,
                    name_of(query.norm), *finest == *coarsest ? "" : "up to ", *network_epsilon);
  }
  if (query.images.size() != 1) return;
  prediction = predict(*query.model, query.images.front());
  misclassified = !query.labels.empty() && query.labels.front() != prediction->top;
  if (query.is_about_outputs()) {
    prediction->doubt.clear();
  } else if (!prediction->doubt.empty()) {
    image_class = fmt::format(
        "the interpreter gives the image class {}, but runtimes may disagree: rounding decides {}",
        prediction->top.value, prediction->doubt);
  } else if (misclassified) {
    image_class =
        fmt::format("the image is misclassified to begin with: it gets class {}, not its label {}",
                    prediction->top.value, query.labels.front().value);
  }
}

std::vector<std::pair<std::string, std::string>> Scope::parts() const {
  std::vector<std::pair<std::string, std::string>> all = {
      {"model", model},     {"other", other},   {"image", image},      {"class", image_class},
      {"scaling", scaling}, {"radius", radius}, {"only", restriction}, {"runtimes", rounding}};
  std::erase_if(all, [](const auto& part) { return part.second.empty(); });
  return all;
}

std::string Scope::text(int title_width) const {
  std::string lines;
  for (const auto& [title, line] : parts())
    lines += fmt::format("{:<{}}{}\n", title + ":", title_width, on_one_line(line));
  return lines;
}

}  // namespace bnn
