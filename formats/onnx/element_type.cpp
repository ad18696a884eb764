#include "formats/onnx/element_type.hpp"

#include <array>
#include <bit>
#include <cstring>

#include "lib/base/error.hpp"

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

float from_bits(std::uint64_t bits, const OnnxElement& type) {
  if (type.code == OnnxType::Bool) return bits != 0;
  if (type.code == OnnxType::Float16) return from_half(bits);
  if (type.code == OnnxType::BFloat16) return std::bit_cast<float>(std::uint32_t(bits << 16));
  if (type.code == OnnxType::Double) return std::bit_cast<double>(bits);
  if (type.kind == Kind::Unsigned) return bits;
  return static_cast<std::int64_t>(bits << (64 - type.bits)) >> (64 - type.bits);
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

std::vector<float> unpack_elements(std::string_view bytes, OnnxType code, int count) {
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
      std::uint64_t bits = 0;
      std::memcpy(&bits, bytes.data() + i * type.bits / 8, (type.bits + 7) / 8);
      values[i] = from_bits(type.bits == 4 ? bits >> i % 2 * 4 & 15 : bits, type);
    }
  }
  return values;
}

std::string pack_elements(const OnnxTensor& tensor) {
  const OnnxElement& type = element_type(tensor.type);
  invariant(type.code == OnnxType::Float || (type.is_integer() && type.bits >= 8));
  const std::size_t width = type.bits / 8;
  std::string bytes(tensor.values.size() * width, '\0');
  for (std::size_t i = 0; i < tensor.values.size(); ++i) {
    const std::int64_t bits = type.is_integer() ? static_cast<std::int64_t>(tensor.values[i])
                                                : std::bit_cast<std::int32_t>(tensor.values[i]);
    std::memcpy(&bytes[i * width], &bits, width);
  }
  return bytes;
}

}  // namespace bnn
