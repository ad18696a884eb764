#include "formats/onnx/element_type.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "lib/base/error.hpp"
#include "lib/graph/builder.hpp"

namespace bnn {
namespace {

static_assert(std::endian::native == std::endian::little);

using Kind = OnnxElement::Kind;
constexpr std::array<OnnxElement, 15> kElementTypes{{
    {OnnxType::Float, "float32", Kind::Real, 32},
    {OnnxType::Float16, "float16", Kind::Real, 16},
    {OnnxType::BFloat16, "bfloat16", Kind::Real, 16},
    {OnnxType::Double, "float64", Kind::Real, 64},
    {OnnxType::Bool, "bool", Kind::Unsigned, 8},
    {OnnxType::Int4, "int4", Kind::Signed, 4},
    {OnnxType::Int8, "int8", Kind::Signed, 8},
    {OnnxType::Int16, "int16", Kind::Signed, 16},
    {OnnxType::Int32, "int32", Kind::Signed, 32},
    {OnnxType::Int64, "int64", Kind::Signed, 64},
    {OnnxType::UInt4, "uint4", Kind::Unsigned, 4},
    {OnnxType::UInt8, "uint8", Kind::Unsigned, 8},
    {OnnxType::UInt16, "uint16", Kind::Unsigned, 16},
    {OnnxType::UInt32, "uint32", Kind::Unsigned, 32},
    {OnnxType::UInt64, "uint64", Kind::Unsigned, 64},
}};

float from_half(std::uint64_t bits) {
  const int exponent = bits >> 10 & 31;
  const auto fraction = static_cast<float>(bits & 1023);
  float magnitude = std::ldexp(fraction + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
  if (exponent == 31) magnitude = fraction == 0 ? kInfinity : std::nanf("");
  return bits >> 15 != 0 ? -magnitude : magnitude;
}

std::uint64_t bits_at(std::string_view bytes, std::size_t index, const OnnxElement& type) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes.data() + index * type.bits / 8, (type.bits + 7) / 8);
  return type.bits == 4 ? bits >> index % 2 * 4 & 15 : bits;
}

std::int64_t sign_extended(std::uint64_t bits, const OnnxElement& type) {
  return static_cast<std::int64_t>(bits << (64 - type.bits)) >> (64 - type.bits);
}

float from_bits(std::uint64_t bits, const OnnxElement& type) {
  if (type.code == OnnxType::Bool) return bits != 0;
  if (type.code == OnnxType::Float16) return from_half(bits);
  if (type.code == OnnxType::BFloat16) return std::bit_cast<float>(std::uint32_t(bits << 16));
  if (type.code == OnnxType::Double) return std::bit_cast<double>(bits);
  if (type.kind == Kind::Unsigned) return bits;
  return sign_extended(bits, type);
}

}  // namespace

Range OnnxElement::integers() const {
  if (code == OnnxType::Bool) return {0, 1};
  const float size = std::ldexp(1.0F, kind == Kind::Signed ? bits - 1 : bits);
  constexpr float kLargestCounted = 0x1p24F - 1;
  return {kind == Kind::Signed ? std::max(-size, -kLargestCounted) : 0,
          std::min(size - 1, kLargestCounted)};
}

const OnnxElement& element_type(OnnxType code) {
  for (const OnnxElement& type : kElementTypes) {
    if (type.code == code) return type;
  }
  fail("ONNX element type {} is not supported; export the model in float32",
       static_cast<int>(code));
}

const OnnxElement* element_named(std::string_view name) {
  const auto* found = std::ranges::find(kElementTypes, name, &OnnxElement::name);
  return found == kElementTypes.end() ? nullptr : found;
}

OnnxTensor integer_tensor(Shape shape, std::vector<std::int64_t> integers, OnnxType code) {
  OnnxTensor tensor{std::move(shape), {integers.begin(), integers.end()}, code};
  if (std::ranges::any_of(tensor.values, is_wide)) tensor.wide = std::move(integers);
  return tensor;
}

OnnxTensor unpack_tensor(std::string_view bytes, OnnxType code, const Shape& shape) {
  const int count = element_count(shape);
  const OnnxElement& type = element_type(code);
  const std::size_t expected = (static_cast<std::size_t>(count) * type.bits + 7) / 8;
  if (bytes.size() != expected) {
    fail("it holds {} bytes, but {} values of {} take {}", bytes.size(), count, type.name,
         expected);
  }
  std::vector<float> values(count);
  if (code == OnnxType::Float) {
    if (count > 0) std::memcpy(values.data(), bytes.data(), expected);
  } else if (code == OnnxType::Int8) {
    std::copy_n(reinterpret_cast<const std::int8_t*>(bytes.data()), count, values.begin());
  } else {
    for (std::size_t i = 0; i < count; ++i) {
      values[i] = from_bits(bits_at(bytes, i, type), type);
    }
  }
  OnnxTensor tensor{shape, std::move(values), code};
  if (!type.is_integer() || type.bits < 32 || std::ranges::none_of(tensor.values, is_wide)) {
    return tensor;
  }
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t bits = bits_at(bytes, i, type);
    tensor.wide.push_back(type.kind == Kind::Signed ? sign_extended(bits, type)
                                                    : static_cast<std::int64_t>(bits));
  }
  // The upper half of uint64 has no exact form here.
  if (type.kind == Kind::Unsigned && std::ranges::min(tensor.wide) < 0) tensor.wide.clear();
  return tensor;
}

std::string pack_elements(const OnnxTensor& tensor) {
  const OnnxElement& type = element_type(tensor.type);
  invariant(type.code == OnnxType::Float || (type.is_integer() && type.bits >= 8));
  const std::size_t width = type.bits / 8;
  std::string bytes(tensor.values.size() * width, '\0');
  for (std::size_t i = 0; i < tensor.values.size(); ++i) {
    const std::int64_t bits = !tensor.wide.empty() ? tensor.wide[i]
                              : type.is_integer()  ? static_cast<std::int64_t>(tensor.values[i])
                                                   : std::bit_cast<std::int32_t>(tensor.values[i]);
    std::memcpy(&bytes[i * width], &bits, width);
  }
  return bytes;
}

}  // namespace bnn
