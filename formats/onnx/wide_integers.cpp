// Tensors are held as float32, which rounds integers past 2^24. Arithmetic on such constants is
// done here in int64 instead, as for weights that are packed into the bits of a word.
#include <algorithm>
#include <functional>
#include <set>

#include "formats/onnx/element_type.hpp"
#include "formats/onnx/operator.hpp"

namespace bnn {
namespace {

bool holds_wide(const Call& call, const Symbol* symbol) {
  if (symbol == nullptr || !element_type(symbol->type).is_integer()) return false;
  if (symbol->head != Head::Logits || !symbol->is_usable) return false;
  const Range range = call.builder.bounds(symbol->value);
  return is_wide(range.low) || is_wide(range.high);
}

// These give the rounding of the true result when they are given rounded operands.
bool keeps_rounding(const Call& call, std::int64_t wide_count) {
  static const OperatorTable shapes = shape_operators(), layouts = layout_operators();
  static const std::set<std::string_view> choices{"Abs",     "Cast", "CastLike",  "Clip", "Max",
                                                  "MaxPool", "Min",  "ReduceMax", "Sign", "Where"};
  static const std::set<std::string_view> comparisons{"Equal", "Greater", "GreaterOrEqual", "Less",
                                                      "LessOrEqual"};
  const std::string& kind = call.node.kind;
  if (kind == "DequantizeLinear") {
    return !call.has_input(2) || call.builder.bounds(call.input(2)) == Range{0, 0};
  }
  return shapes.contains(kind) || layouts.contains(kind) || choices.contains(kind) ||
         (comparisons.contains(kind) && wide_count == 1);
}

bool is_exact_constant(const Call& call, const Symbol* symbol) {
  return symbol != nullptr && element_type(symbol->type).is_integer() &&
         call.builder.is_constant(symbol->value) && (symbol->wide || !holds_wide(call, symbol));
}

Integers broadcast_integers(Call& call, int index, const Shape& shape) {
  const Symbol& symbol = call.symbol(index);
  const Shape& own = symbol.value.shape;
  const std::span<const float> floats = call.builder.values(symbol.value);
  Integers result(call.builder.reserve(shape));
  for (std::int64_t element = 0; element < std::ssize(result); ++element) {
    std::int64_t source = 0, stride = 1, rest = element;
    for (std::size_t back = 1; back <= own.size(); ++back) {
      const std::int64_t size = shape[shape.size() - back], own_size = own[own.size() - back];
      source += rest % size % own_size * stride;
      stride *= own_size;
      rest /= size;
    }
    result[element] = symbol.wide ? (*symbol.wide)[source] : std::llround(floats[source]);
  }
  return result;
}

// Nothing where ONNX leaves the result open.
std::optional<std::int64_t> exact_result(const std::string& kind, bool floors, std::int64_t a,
                                         std::int64_t b) {
  std::int64_t result = 0;
  if (kind == "Div" || kind == "Mod") {
    if (b == 0 || (b == -1 && a == std::numeric_limits<std::int64_t>::min())) return std::nullopt;
    if (kind == "Div") return a / b;
    return floors && a % b != 0 && (a < 0) != (b < 0) ? a % b + b : a % b;
  }
  const bool overflows = kind == "Add"   ? __builtin_add_overflow(a, b, &result)
                         : kind == "Sub" ? __builtin_sub_overflow(a, b, &result)
                                         : __builtin_mul_overflow(a, b, &result);
  return overflows ? std::nullopt : std::optional(result);
}

bool fits(std::int64_t value, const OnnxElement& type) {
  const bool is_signed = type.kind == OnnxElement::Kind::Signed;
  const std::int64_t above = value >> std::min(is_signed ? type.bits - 1 : type.bits, 63);
  return above == 0 || (is_signed && above == -1);
}

void fold_arithmetic(Call& call) {
  const OnnxElement& type = element_type(call.symbol(0).type);
  const Shape shape = broadcast_shape(call.input(0).shape, call.input(1).shape);
  Integers results = broadcast_integers(call, 0, shape);
  const Integers second = broadcast_integers(call, 1, shape);
  const bool floors = call.integer("fmod", 0) == 0;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto result = exact_result(call.node.kind, floors, results[i], second[i]);
    if (!result || !fits(*result, type)) {
      fail("its result for {} and {} is no {}; export it as a constant", results[i], second[i],
           type.name);
    }
    results[i] = *result;
  }
  call.outputs.push_back(
      parameter_symbol(call.builder, integer_tensor(shape, std::move(results), type.code)));
}

}  // namespace

bool fold_wide_integers(Call& call) {
  static const std::set<std::string_view> arithmetic{"Add", "Div", "Mod", "Mul", "Sub"};
  const std::int64_t wide_count =
      std::ranges::count_if(call.inputs, std::bind_front(holds_wide, std::cref(call)));
  if (wide_count == 0 || keeps_rounding(call, wide_count)) return false;
  if (!arithmetic.contains(call.node.kind) || call.has("axis") ||
      !std::ranges::all_of(call.inputs, std::bind_front(is_exact_constant, std::cref(call)))) {
    fail("it cannot compute exactly with integers past 2^24; export its result as a constant");
  }
  fold_arithmetic(call);
  return true;
}

}  // namespace bnn
