#include "formats/solve/vnncomp_result.hpp"

#include <fmt/core.h>

#include "formats/io/text.hpp"

namespace bnn {

std::string vnncomp_result(const Query& query, const Answer& answer, bool timed_out) {
  if (answer.verdict == Verdict::Unsat) return "unsat\n";
  if (!answer.witness) return timed_out ? "timeout\n" : "unknown\n";
  const std::vector<float> inputs = query.model->domain.to_floats(answer.witness->points.front());
  std::vector<std::string> entries;
  // As doubles, so that a checker which compares them with the bounds in doubles sees these values.
  const auto add = [&](char letter, const std::vector<float>& values) {
    for (std::size_t index = 0; index < values.size(); ++index) {
      entries.push_back(fmt::format("({}_{} {})", letter, index, double{values[index]}));
    }
  };
  add('X', inputs);
  add('Y', run(query.model->graph, inputs).outputs);
  return "sat\n(" + join(entries, "\n ") + ")\n";
}

}  // namespace bnn
