#include "formats/onnx/hardware_type.hpp"

#include <cmath>

#include "formats/onnx/element_type.hpp"
#include "formats/stream/text.hpp"
#include "lib/graph/layout.hpp"

namespace bnn {
namespace {

// `subtract` takes the value and what the register loses of it.
template <typename Subtract>
TensorView wrap_around(ProgramBuilder& builder, const TensorView& value, const std::string& type,
                       Subtract subtract) {
  const std::optional<HardwareType> allowed = hardware_type(type);
  const Range range = builder.bounds(value);
  if (!allowed || hull(range, allowed->values) == allowed->values) return value;
  const auto [low, high] = allowed->values;
  const float size = high - low + 1;
  if (is_wide(range.magnitude() + size) || low == -high) {
    fail("a value from {} to {} can overflow its type {}; give it a wider one", range.low,
         range.high, type);
  }
  const TensorView carry =
      builder.map(Op::Floor, {builder.map(Op::Div, builder.map(Op::Sub, value, low), size)});
  TensorView result = subtract(builder.map(Op::Mul, carry, size));
  builder.narrow(result, allowed->values);
  return result;
}

}  // namespace

std::optional<HardwareType> hardware_type(const std::string& name) {
  if (name == "FLOAT32") return std::nullopt;
  if (name == "BINARY") return HardwareType{name, {0, 1}};
  if (name == "BIPOLAR") return HardwareType{name, {-1, 1}, true};
  if (name == "TERNARY") return HardwareType{name, {-1, 1}};
  const bool is_signed = name.starts_with("INT");
  const std::int64_t bits = is_signed || name.starts_with("UINT")
                                ? parse_integer(name.substr(is_signed ? 3 : 4)).value_or(0)
                                : 0;
  if (bits < 1 || bits > 64)
    fail("its data type '{}' is not supported; use integers or FLOAT32", name);
  const float size = std::ldexp(1.0F, static_cast<int>(is_signed ? bits - 1 : bits));
  return HardwareType{name, {is_signed ? -size : 0, size - 1}};
}

const TensorView& typed_input(Call& call, int index, const std::string& attribute) {
  const TensorView& value = call.input(index);
  const std::string name = call.text(attribute, "FLOAT32");
  const std::optional<HardwareType> type = hardware_type(name);
  if (!type) return value;
  call.builder.declare_input(value, *type);
  // Layers ahead of the hardware may leave no bounds; FINN then gives their sums 32 bits.
  if (is_wide(type->values.high) && std::isinf(call.builder.bounds(value).magnitude()))
    return value;
  require_type(call, value, name, "input");
  return value;
}

void require_type(const Call& call, const TensorView& value, const std::string& type,
                  std::string_view what) {
  const std::optional<HardwareType> allowed = hardware_type(type);
  if (!allowed) return;
  const Range range = call.builder.bounds(value);
  bool fits = hull(range, allowed->values) == allowed->values;
  if (call.builder.is_constant(value)) {
    fits = std::ranges::all_of(call.builder.values(value),
                               [&](float each) { return allowed->holds(each); });
  }
  if (!fits) {
    fail("its {}, from {} to {}, may not fit the type {}; infer the data types again", what,
         range.low, range.high, type);
  }
}

TensorView stored_as(ProgramBuilder& builder, const TensorView& value, const std::string& type) {
  return wrap_around(builder, value, type, [&](const TensorView& lost) {
    return builder.map(Op::Sub, {value, lost});
  });
}

TensorView stored_as_sum(ProgramBuilder& builder, const TensorView& value,
                         const std::string& type) {
  return wrap_around(builder, value, type, [&](const TensorView& lost) {
    const Shape column{value.size(), 1};
    const TensorView pairs =
        concatenate(builder, {reshaped(value, column), reshaped(lost, column)}, 1);
    return reshaped(matrix_product(builder, pairs, builder.constant({2}, {1, -1})), value.shape);
  });
}

}  // namespace bnn
