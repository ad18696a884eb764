#include "formats/report/witness_table.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "formats/report/wording.hpp"
#include "lib/network/binary_weights.hpp"

namespace bnn {
namespace {

constexpr std::size_t kMostShownOutputs = 20;

std::string output_list(std::span<const float> outputs) {
  if (outputs.size() == 1) return fmt::format("{}", outputs.front());
  const auto shown = outputs.first(std::min(outputs.size(), kMostShownOutputs));
  return fmt::format("[{:.6g}{}]", fmt::join(shown, ", "),
                     shown.size() < outputs.size() ? ", ..." : "");
}

}  // namespace

std::string outputs_text(const Replay& replay) {
  std::vector<std::string> lists;
  for (const std::vector<float>& outputs : replay.outputs) lists.push_back(output_list(outputs));
  return join(lists, " -> ");
}

std::vector<std::string> flip_texts(const Query& query, const Witness& witness) {
  std::vector<std::string> texts;
  for (const std::int32_t weight : witness.flips) {
    const auto [node, output, input] = locate_weight(query.model->graph, weight);
    texts.push_back(fmt::format("output {}, input {} of '{}'", output, input, on_one_line(node)));
  }
  return texts;
}

TextTable feature_table(const Query& query, const Witness& witness, const Replay& replay) {
  const InputDomain& domain = query.model->domain;
  const Point &after = witness.points.back(),
              &before = replay.before.empty() ? after : replay.before;
  TextTable table = {{"feature", "before", "after", "change"}};
  for (int input = 0; input < after.size(); ++input) {
    const double change =
        domain.steps[input].step * static_cast<double>(after[input] - before[input]);
    table.push_back({query.feature_names[input], value_text(domain, input, before[input]),
                     value_text(domain, input, after[input]),
                     change == 0 ? "" : fmt::format("{:+.9g}", change)});
  }
  // Two models have two outputs for the one witness.
  if (!query.other && !replay.outputs.empty()) {
    const std::vector<float> first = run(query.model->graph, domain.to_floats(before)).outputs,
                             &last = replay.outputs.back();
    for (std::size_t output = 0; output < std::min(last.size(), kMostShownOutputs); ++output) {
      table.push_back({last.size() == 1 ? "(output)" : fmt::format("(output {})", output),
                       fmt::format("{:.6g}", first[output]), fmt::format("{:.6g}", last[output]),
                       first[output] == last[output]
                           ? ""
                           : fmt::format("{:+.6g}", last[output] - first[output])});
    }
  }
  if (!replay.before.empty()) return table;
  for (std::vector<std::string>& row : table)
    row = {row[0], &row == &table.front() ? "witness" : row[2]};
  return table;
}

}  // namespace bnn
