#include "lib/graph/builder.hpp"

#include <array>
#include <numeric>

#include "lib/base/error.hpp"
#include "lib/graph/layout.hpp"

namespace bnn {

namespace {

Range bounds_of_sum(std::span<const float> weights, Range terms) {
  if (!std::isfinite(terms.magnitude())) return kAllFloats;
  // Independent lanes let the compiler vectorize.
  constexpr std::size_t kLanes = 8;
  std::array<double, kLanes> sums{}, sizes{};
  for (std::size_t i = 0; i < weights.size(); i += kLanes) {
    for (std::size_t lane = 0; lane < std::min(kLanes, weights.size() - i); ++lane) {
      sums[lane] += weights[i + lane];
      sizes[lane] += std::fabs(weights[i + lane]);
    }
  }
  const double sum = std::accumulate(sums.begin(), sums.end(), 0.0),
               size = std::accumulate(sizes.begin(), sizes.end(), 0.0);
  const double positive = (size + sum) / 2, negative = (sum - size) / 2;
  return {static_cast<float>(positive * terms.low + negative * terms.high),
          static_cast<float>(positive * terms.high + negative * terms.low)};
}

}  // namespace

int element_count(const Shape& shape) {
  if (shape.size() > kLargestRank) {
    fail("a tensor has {} dimensions; the limit is {}", shape.size(), kLargestRank);
  }
  std::int64_t count = 1;  // of the dimensions that are not empty
  for (const std::int64_t size : shape) {
    if (size < 0) fail("the shape {} has a negative dimension", shape_label(shape));
    if (size > kLargestTensor || (count *= std::max<std::int64_t>(size, 1)) > kLargestTensor) {
      fail("a tensor of shape {} is over the limit of {} elements", shape_label(shape),
           kLargestTensor);
    }
  }
  return std::find(shape.begin(), shape.end(), 0) == shape.end() ? count : 0;
}

std::string shape_label(const Shape& shape) {
  std::string text;
  for (const std::int64_t size : shape) text += (text.empty() ? "" : ", ") + std::to_string(size);
  return "(" + text + ")";
}

TensorView reshaped(const TensorView& value, Shape shape) {
  if (element_count(shape) != value.size()) {
    fail("a tensor of shape {} cannot take the shape {}", shape_label(value.shape),
         shape_label(shape));
  }
  return {value.tensor, std::move(shape)};
}

Shape broadcast_shape(const Shape& a, const Shape& b) {
  if (a.size() < b.size()) return broadcast_shape(b, a);
  Shape shape = a;
  for (std::size_t i = 0; i < b.size(); ++i) {
    std::int64_t& size = shape[a.size() - b.size() + i];
    if (size == 1) size = b[i];
    if (size != b[i] && b[i] != 1) {
      fail("the shapes {} and {} do not broadcast", shape_label(a), shape_label(b));
    }
  }
  return shape;
}

ProgramBuilder::ProgramBuilder(Shape input_shape, std::optional<Range> integers)
    : input_shape_(std::move(input_shape)) {
  if (reserve(input_shape_) == 0) fail("the input is empty");
  add_tensor(input_shape_, {});
  program_.integer_inputs = integers;
  computed_[kInputTensor].bounds = integers.value_or(kAllFloats);
}

int ProgramBuilder::reserve(const Shape& shape) {
  const int count = element_count(shape);
  // Small and empty tensors have their cost too.
  allowance_ -= 64 + (count > 0 ? count : *std::max_element(shape.begin(), shape.end()));
  if (allowance_ < 0) {
    fail("the graph is over the limit of {} computed elements, plus {} for each parameter",
         kElementAllowance, kElementsPerParameter);
  }
  return count;
}

TensorView ProgramBuilder::add_tensor(Shape shape, Tensor tensor) {
  tensor.size = element_count(shape);
  invariant(!tensor.is_constant || tensor.values.size() == tensor.size);
  program_.tensors.push_back(std::move(tensor));
  computed_.emplace_back();
  return {static_cast<TensorId>(program_.tensors.size() - 1), std::move(shape)};
}

TensorView ProgramBuilder::parameter(Shape shape, std::vector<float> values) {
  allowance_ += kElementsPerParameter * values.size();
  return constant(std::move(shape), std::move(values));
}

TensorView ProgramBuilder::constant(Shape shape, std::vector<float> values) {
  return add_tensor(std::move(shape), {.is_constant = true, .values = std::move(values)});
}

std::span<const float> ProgramBuilder::values(const TensorView& value) const {
  invariant(is_constant(value));
  return program_.tensors[value.tensor].values;
}

Range ProgramBuilder::bounds(const TensorView& value) const {
  if (!is_constant(value)) return computed_[value.tensor].bounds;
  if (value.size() == 0) return {};
  const auto [low, high] = std::minmax_element(values(value).begin(), values(value).end());
  return {*low, *high};
}

void ProgramBuilder::narrow(const TensorView& value, Range bounds) {
  Range& known = computed_[value.tensor].bounds;
  known = {std::clamp(known.low, bounds.low, bounds.high),
           std::clamp(known.high, bounds.low, bounds.high)};
}

void ProgramBuilder::declare_input(const TensorView& value, const HardwareType& type) {
  for (TensorId tensor = value.tensor; tensor != kInputTensor;) {
    if (computed_[tensor].instruction < 0) return;
    const Instruction& instruction = program_.instructions[computed_[tensor].instruction];
    if (!std::holds_alternative<GatherInstruction>(instruction.action)) return;
    for (const TensorRead& other : std::span(instruction.operands).subspan(1)) {
      const Tensor& fill = program_.tensors[other.tensor];
      if (!fill.is_constant || fill.size != 1 || !type.holds(fill.values[0])) return;
    }
    tensor = instruction.operands[0].tensor;
  }
  auto& types = program_.hardware_inputs;
  if (std::ranges::find(types, type.name, &HardwareType::name) == types.end())
    types.push_back(type);
  narrow(value, type.values);
}

void ProgramBuilder::require_numbers(const TensorView& value, bool allow_infinite) const {
  if (!is_constant(value)) return;
  const float largest = spread_of(values(value)).largest;
  if (std::isnan(largest) || (std::isinf(largest) && !allow_infinite)) {
    fail("a parameter is {}, or makes a constant so; check whether training diverged",
         std::isnan(largest) ? "NaN" : "infinite");
  }
}

TensorView ProgramBuilder::emit(Instruction instruction, Shape shape, Range bounds) {
  const int size = reserve(shape);
  Tensor result{.is_constant = true};
  std::vector<std::span<const float>> operands;
  for (const TensorRead& operand : instruction.operands) {
    const Tensor& tensor = program_.tensors[operand.tensor];
    result.is_constant &= tensor.is_constant;

    operands.emplace_back(tensor.values);
  }
  if (size == 0) return constant(std::move(shape), {});
  if (result.is_constant) {
    result.values = execute(instruction, operands, size);
    return add_tensor(std::move(shape), std::move(result));
  }
  TensorView value = add_tensor(std::move(shape), {});
  computed_[value.tensor] = {bounds, static_cast<int>(program_.instructions.size())};
  instruction.origin = origin_;
  instruction.output = value.tensor;
  program_.instructions.push_back(std::move(instruction));
  return value;
}

// An operand that varies along one run of dimensions is read in place; any other is expanded.
TensorRead ProgramBuilder::broadcast(const TensorView& value, const Shape& shape) {
  Shape own = value.shape;
  own.insert(own.begin(), shape.size() - own.size(), 1);
  int repeat = 1;
  int axis = static_cast<int>(shape.size()) - 1;
  for (; axis >= 0 && own[axis] == 1; --axis) repeat *= shape[axis];
  while (axis >= 0 && own[axis] == shape[axis]) --axis;
  while (axis >= 0 && own[axis] == 1) --axis;
  return axis < 0 ? TensorRead{value.tensor, repeat}
                  : TensorRead{expand(*this, value, shape).tensor, 1};
}

const Instruction* ProgramBuilder::producer(TensorId tensor, Op op) const {
  if (computed_[tensor].instruction < 0) return nullptr;
  const Instruction& instruction = program_.instructions[computed_[tensor].instruction];
  const auto* map = std::get_if<MapInstruction>(&instruction.action);
  return map != nullptr && map->op == op ? &instruction : nullptr;
}

bool ProgramBuilder::ends_straight_through(Op op, const std::vector<TensorRead>& operands) const {
  // Whether operand `inner` is an `inner_op` whose operand `place` is our other operand.
  const auto cancels = [&](int inner, Op inner_op, int place) {
    const Instruction* first = producer(operands[inner].tensor, inner_op);
    const TensorId x = operands[1 - inner].tensor;
    return first != nullptr && first->operands[place].tensor == x &&
           !program_.tensors[x].is_constant &&
           std::isfinite(computed_[first->operands[1 - place].tensor].bounds.magnitude());
  };
  if (op == Op::Add) return cancels(0, Op::Sub, 1) || cancels(1, Op::Sub, 1);
  return op == Op::Sub && (cancels(0, Op::Add, 0) || cancels(0, Op::Add, 1));
}

TensorView ProgramBuilder::map(Op op, std::vector<TensorView> operands) {
  Shape shape;
  for (const TensorView& operand : operands) {
    require_numbers(operand,
                    op == Op::Min || op == Op::Max || op == Op::Less || op == Op::LessOrEqual);
    shape = broadcast_shape(shape, operand.shape);
  }
  if (element_count(shape) == 0) return constant(shape, {});
  const bool folds = std::all_of(operands.begin(), operands.end(),
                                 [&](const TensorView& operand) { return is_constant(operand); });
  Instruction instruction;
  std::array<Range, 3> ranges;
  for (int i = 0; i < operands.size(); ++i) {
    instruction.operands.push_back(broadcast(operands[i], shape));
    if (!folds) ranges[i] = bounds(operands[i]);
  }
  instruction.action = MapInstruction{op, ends_straight_through(op, instruction.operands)};
  return emit(std::move(instruction), shape, compute_defined(op, ranges[0], ranges[1], ranges[2]));
}

TensorView ProgramBuilder::gather(const std::vector<TensorView>& sources, Indices indices,
                                  Shape shape) {
  Instruction instruction{.action = GatherInstruction{std::move(indices)}};
  const bool folds = std::all_of(sources.begin(), sources.end(),
                                 [&](const TensorView& source) { return is_constant(source); });
  Range all{kInfinity, -kInfinity};
  for (const TensorView& source : sources) {
    instruction.operands.push_back({source.tensor});
    if (sources.size() > 1) reserve(source.shape);
    if (folds) continue;
    require_numbers(source, true);
    all = hull(all, bounds(source));
  }
  return emit(std::move(instruction), std::move(shape), all);
}

TensorView ProgramBuilder::sum(const TensorView& input, const TensorView& weights,
                               SumInstruction sum, Shape shape) {
  if (!is_constant(weights)) fail("its weights depend on the input; they must be constant");
  const int fan_in = sum.patches.fan_in;
  if (weights.size() == 0 || element_count(shape) == 0) fail("it has an empty operand");
  multiplications_ += std::int64_t{element_count(shape)} * fan_in;
  if (multiplications_ > kMostMultiplications) {
    fail("the graph is over the limit of {} multiplications", kMostMultiplications);
  }
  reserve(input.shape);  // each gets an integer form for this sum
  reserve(weights.shape);
  if (is_constant(input)) reserve({element_count(shape), fan_in});
  sum.rows = weights.size() / fan_in;
  sum.weights = {0, kInfinity};
  const bool is_padded = std::ranges::find(sum.patches.cells, kNoCell) != sum.patches.cells.end();
  const Range terms = is_padded ? hull(bounds(input), {0, 0}) : bounds(input);
  Range results{kInfinity, -kInfinity};
  for (std::size_t row = 0; row < sum.rows; ++row) {
    const std::span<const float> own = values(weights).subspan(row * fan_in, fan_in);
    const Spread spread = spread_of(own);
    results = hull(results, bounds_of_sum(own, terms));
    if (!std::isfinite(spread.largest)) require_numbers(weights, false);
    sum.widest_row = std::max(sum.widest_row, spread.width());
    sum.weights = {std::max(sum.weights.largest, spread.largest),
                   std::min(sum.weights.grain, spread.grain)};
  }
  return emit({.operands = {{input.tensor}, {weights.tensor}}, .action = std::move(sum)},
              std::move(shape), results);
}

TensorView ProgramBuilder::maximum(const TensorView& input, Patches patches, Shape shape) {
  if (patches.cells.empty()) fail("it has an empty operand");
  reserve(input.shape);
  for (int patch = 0; patch < patches.count(); ++patch) {
    const auto cells = patches.at(patch);
    if (*std::max_element(cells.begin(), cells.end()) == kNoCell) {
      fail("a window lies wholly in the padding");
    }
  }
  return emit({.operands = {{input.tensor}}, .action = MaxInstruction{std::move(patches)}},
              std::move(shape), bounds(input));
}

void ProgramBuilder::drop_unneeded() {
  std::vector<bool> needed(program_.tensors.size());
  needed[program_.logits] = true;
  auto& instructions = program_.instructions;
  for (auto instruction = instructions.rbegin(); instruction != instructions.rend();
       ++instruction) {
    if (!needed[instruction->output]) continue;
    for (const TensorRead& operand : instruction->operands) needed[operand.tensor] = true;
  }
  std::erase_if(instructions,
                [&](const Instruction& instruction) { return !needed[instruction.output]; });
  for (TensorId id = 0; id < needed.size(); ++id) {
    if (!needed[id]) program_.tensors[id].values = std::vector<float>();
  }
}

Graph ProgramBuilder::finish(const TensorView& logits, Head head) && {
  if (logits.size() == 0) fail("the output is empty");
  require_numbers(logits, false);
  program_.logits = logits.tensor;
  // Like Softmax, a last Sigmoid keeps the order but for rounding, so its operand decides.
  if (const Instruction* last = producer(logits.tensor, Op::Sigmoid);
      last && head == Head::Logits) {
    program_.logits = last->operands[0].tensor;
    head = Head::Sigmoid;
  }
  drop_unneeded();

  return {.input_shape = input_shape_,
          .input_count = element_count(input_shape_),
          .logit_count = logits.size(),
          .output_count = names_class(head) ? 1 : logits.size(),
          .head = head,
          .program = std::make_shared<const Program>(std::move(program_))};
}

}  // namespace bnn
