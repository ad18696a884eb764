#include <algorithm>
#include <array>
#include "lib/base/control.hpp"
#include "lib/circuit/matrix.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lib/circuit/matrix_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace bnn::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

void add_narrow(const Matrix& matrix, std::span<const Change> changes, const std::int16_t* from,
                std::int16_t* to) {
  const hn::CappedTag<std::int16_t, kGroup> tag;
  const int width = matrix.width;
  const std::int16_t* const values = matrix.values.data();
  for (const Change& change : changes) {
    const auto times = hn::Set(tag, static_cast<std::int16_t>(change.times));
    const std::int16_t* const line = values + std::ptrdiff_t{change.line} * width;
    for (int at = 0; at < width; at += hn::Lanes(tag)) {
      const auto added = hn::Mul(hn::LoadU(tag, line + at), times);
      hn::StoreU(hn::Add(hn::LoadU(tag, from + at), added), tag, to + at);
    }
    from = to;
  }
}

// Highway has no signed 64-bit product, so this loop is left to the compiler.
void add_wide(const Matrix& matrix, std::span<const Change> changes, const std::int64_t* from,
              std::int64_t* HWY_RESTRICT to) {
  const int width = matrix.width;
  std::copy_n(from, width, to);
  for (const Change change : changes) {
    const std::int16_t* const line = matrix.line(change.line);
    for (int at = 0; at < width; ++at) to[at] += line[at] * change.times;
  }
}

template <bool kVariances>
HWY_INLINE void add_moments(const Matrix& matrix, std::span<const Moments> multiples, float* means,
                            float* variances) {
  const hn::CappedTag<float, kGroup / 2> tag;
  const hn::Rebind<std::int32_t, decltype(tag)> integers;
  const hn::Rebind<std::int16_t, decltype(tag)> shorts;
  const int step = static_cast<int>(hn::Lanes(tag));
  for (int at = 0; at < matrix.width; at += 2 * step) {
    auto low_mean = hn::Zero(tag), high_mean = low_mean;
    auto low_variance = low_mean, high_variance = low_mean;
    for (const Moments& times : multiples) {
      const std::int16_t* const line = matrix.line(times.line) + at;
      const auto low = hn::ConvertTo(tag, hn::PromoteTo(integers, hn::LoadU(shorts, line)));
      const auto high = hn::ConvertTo(tag, hn::PromoteTo(integers, hn::LoadU(shorts, line + step)));
      const auto mean = hn::Set(tag, times.mean), variance = hn::Set(tag, times.variance);
      low_mean = hn::Add(low_mean, hn::Mul(low, mean));
      high_mean = hn::Add(high_mean, hn::Mul(high, mean));
      if (!kVariances) continue;
      low_variance = hn::Add(low_variance, hn::Mul(hn::Mul(low, low), variance));
      high_variance = hn::Add(high_variance, hn::Mul(hn::Mul(high, high), variance));
    }
    hn::StoreU(low_mean, tag, means + at);
    hn::StoreU(high_mean, tag, means + at + step);
    if (!kVariances) continue;
    hn::StoreU(low_variance, tag, variances + at);
    hn::StoreU(high_variance, tag, variances + at + step);
  }
}

void add_real(const Matrix& matrix, std::span<const Moments> multiples, float* means,
              float* variances) {
  if (variances != nullptr) return add_moments<true>(matrix, multiples, means, variances);
  add_moments<false>(matrix, multiples, means, variances);
}

void compare_narrow(const std::int16_t* sums, int width, const std::int16_t* limits, int tiers,
                    std::uint32_t* bits) {
  const hn::CappedTag<std::int16_t, kGroup> tag;
  const int step = static_cast<int>(hn::Lanes(tag));
  for (int tier = 0; tier < tiers; ++tier, limits += width) {
    for (int group = 0; group < width; group += kGroup) {
      std::uint32_t word = 0;
      for (int at = 0; at < kGroup; at += step) {
        const auto above =
            hn::Gt(hn::LoadU(tag, sums + group + at), hn::LoadU(tag, limits + group + at));
        std::array<std::uint8_t, 8> bytes{};
        hn::StoreMaskBits(tag, above, bytes.data());
        for (int byte = 0; 8 * byte < step; ++byte) {
          word |= std::uint32_t{bytes[byte]} << (at + 8 * byte);
        }
      }
      *bits++ = word;
    }
  }
}

}  // namespace bnn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bnn {

HWY_EXPORT(add_narrow);
HWY_EXPORT(add_wide);
HWY_EXPORT(add_real);
HWY_EXPORT(compare_narrow);

namespace {

// A band of rows at a time, so that a large matrix stays in the cache.
void transpose(const Weights& weights, std::size_t width, std::int16_t* to) {
  const std::size_t columns = weights.columns;
  const std::int16_t* const from = weights.values.data();
  for (std::size_t band = 0; band < weights.rows; band += kGroup) {
    const std::size_t end = std::min<std::size_t>(band + kGroup, weights.rows);
    for (std::size_t column = 0; column < columns; ++column) {
      for (std::size_t row = band; row < end; ++row) {
        to[column * width + row] = from[row * columns + column];
      }
    }
  }
}

}  // namespace

Matrix::Matrix(const Weights& weights, Lines lines) {
  const bool by_rows = lines == Lines::Rows;
  width = ((by_rows ? weights.columns : weights.rows) + kGroup - 1) / kGroup * kGroup;
  values.resize(std::size_t{1} * width * (by_rows ? weights.rows : weights.columns));
  if (by_rows) {
    for (int row = 0; row < weights.rows; ++row) {
      std::copy_n(weights.row(row).data(), weights.columns,
                  values.data() + std::size_t{1} * row * width);
    }
  } else {
    transpose(weights, width, values.data());
  }
  std::int16_t low = 0, high = 0;
  for (const std::int16_t weight : weights.values) {
    low = std::min(low, weight);
    high = std::max(high, weight);
  }
  largest = std::max<int>(-low, high);
}

Matrices::Matrices(const Circuit& circuit) {
  for (const Block& block : circuit.blocks) {
    const Weights* const weights = block.weights.get();
    if (weights == nullptr || layers_.contains(weights)) continue;
    throw_if_stopped();
    layers_.emplace(weights, LayerMatrices{{*weights, Matrix::Lines::Rows},
                                           {*weights, Matrix::Lines::Columns}});
  }
}

void add_lines(const Matrix& matrix, std::span<const Change> changes, const std::int16_t* from,
               std::int16_t* to) {
  if (changes.empty()) std::copy_n(from, matrix.width, to);
  HWY_DYNAMIC_DISPATCH(add_narrow)(matrix, changes, from, to);
}

void add_lines(const Matrix& matrix, std::span<const Change> changes, const std::int64_t* from,
               std::int64_t* to) {
  HWY_DYNAMIC_DISPATCH(add_wide)(matrix, changes, from, to);
}

void add_lines(const Matrix& matrix, std::span<const Moments> multiples, std::vector<float>& means,
               std::vector<float>* variances) {
  means.resize(matrix.width);
  if (variances != nullptr) variances->resize(matrix.width);
  float* const second = variances != nullptr ? variances->data() : nullptr;
  HWY_DYNAMIC_DISPATCH(add_real)(matrix, multiples, means.data(), second);
}

void compare_sums(const std::int16_t* sums, int width, const std::int16_t* limits, int tiers,
                  std::uint32_t* bits) {
  HWY_DYNAMIC_DISPATCH(compare_narrow)(sums, width, limits, tiers, bits);
}

}  // namespace bnn
#endif
