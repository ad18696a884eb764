#include "formats/proof/lrat_writer.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>

namespace bnn {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kLongestNumber = 12;
constexpr std::size_t kNumbersAtOnce = 1024;
constexpr std::size_t kWriterBuffer = 1 << 16;

char* put_varint(char* out, std::int32_t number) {
  std::uint32_t value = 2 * static_cast<std::uint32_t>(std::abs(number)) + (number < 0 ? 1 : 0);
  for (; value > 127; value >>= 7) *out++ = static_cast<char>(value | 128);
  *out++ = static_cast<char>(value);
  return out;
}

char* put_decimal(char* out, std::int32_t number) {
  out = std::to_chars(out, out + kLongestNumber, number).ptr;
  *out++ = ' ';
  return out;
}

}  // namespace

LratWriter::LratWriter(ByteSink& sink, LratStyle style, proof::ClauseId formula_clauses)
    : sink_(sink),
      binary_(style == LratStyle::Binary),
      last_id_(formula_clauses),
      buffer_(kWriterBuffer) {}

void LratWriter::put(std::string_view bytes) {
  if (used_ + bytes.size() > buffer_.size()) flush();
  used_ += bytes.copy(buffer_.data() + used_, bytes.size());
}

void LratWriter::put(std::span<const std::int32_t> numbers) {
  while (!numbers.empty()) {
    if (used_ + kNumbersAtOnce * kLongestNumber > buffer_.size()) flush();
    const auto part = numbers.first(std::min(numbers.size(), kNumbersAtOnce));
    char* out = buffer_.data() + used_;
    if (binary_) {
      for (const std::int32_t number : part) out = put_varint(out, number);
    } else {
      for (const std::int32_t number : part) out = put_decimal(out, number);
    }
    used_ = out - buffer_.data();
    numbers = numbers.subspan(part.size());
  }
}

void LratWriter::derive(proof::ClauseId id, proof::Literals lemma, proof::ClauseIds hints) {
  last_id_ = id;
  if (binary_) put("a");
  put(std::span(&last_id_, 1));
  put(lemma);
  put(binary_ ? "\0"sv : "0 ");
  put(hints);
  put(binary_ ? "\0"sv : "0\n");
}

void LratWriter::erase(proof::ClauseIds ids) {
  if (ids.empty()) return;
  if (!binary_) put(std::span(&last_id_, 1));
  put(binary_ ? "d"sv : "d ");
  put(ids);
  put(binary_ ? "\0"sv : "0\n");
}

void LratWriter::flush() {
  sink_.write({buffer_.data(), used_});
  used_ = 0;
}

}  // namespace bnn
