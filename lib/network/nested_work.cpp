#include "lib/network/nested_work.hpp"

#include <algorithm>
#include <variant>
#include <vector>

#include "lib/base/error.hpp"

namespace bnn {

void check_nested_work(std::int64_t work) {
  constexpr std::int64_t kMostNestedWork = std::int64_t{1} << 30;
  if (work > kMostNestedWork) {
    fail(
        "writing out its sums of sums takes over {} multiplications, which is the limit; put a "
        "step between its layers",
        kMostNestedWork);
  }
}

void check_nested_work(const Program& program) {
  // For a tensor whose elements are all affine in sums, the fewest terms that those have.
  std::vector<std::int64_t> terms(program.tensors.size());
  for (const Instruction& instruction : program.instructions) {
    std::vector<std::int64_t> inner;
    for (const TensorRead& operand : instruction.operands) {
      if (!program.tensors[operand.tensor].is_constant) inner.push_back(terms[operand.tensor]);
    }
    const auto [fewest, most] = std::ranges::minmax(inner);
    std::int64_t& result = terms[instruction.output];
    if (const auto* map = std::get_if<MapInstruction>(&instruction.action)) {
      result = map->op <= Op::Div && fewest > 0 ? most : 0;
    } else if (const auto* sum = std::get_if<SumInstruction>(&instruction.action)) {
      const std::int64_t cells =
          sum->patches.fan_in - std::ranges::count(sum->patches.at(0), kNoCell);
      try {
        check_nested_work(cells * sum->rows_per_group() * fewest);
      } catch (const Error& error) {
        fail("{}: {}", instruction.origin.label(), error.what());
      }
      result = fewest > 0 ? fewest : sum->patches.fan_in;
    } else if (instruction.operands.size() == 1 &&
               std::holds_alternative<GatherInstruction>(instruction.action)) {
      result = fewest;
    }
  }
}

}  // namespace bnn
