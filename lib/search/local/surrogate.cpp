// A mean-field model: signals are independent coins, so a wide sum is close to normal, and a gate
// holds with the probability that this normal passes its threshold. Its gradient is a
// straight-through gradient whose window is as wide as the sum's own spread. AND and OR, as in
// pooling, are products. Only plain arithmetic is used, so every processor gets the same bits.
#include "lib/search/local/surrogate.hpp"

#include <algorithm>
#include <cmath>

#include "lib/base/control.hpp"
#include "lib/search/enumerate/sliced_circuit.hpp"

namespace bnn::search {
namespace {

enum class Shape { Sums, And, Or };

Shape shape_of(const Block& block) {
  const auto is_unit = [](const BlockInput& input) { return input.scale == 1; };
  if (block.weights || block.gates.size() != 1 ||
      !std::all_of(block.inputs.begin(), block.inputs.end(), is_unit)) {
    return Shape::Sums;
  }
  const std::int64_t bound = block.gates.front().bound;
  return bound == 1 ? Shape::Or : bound == std::ssize(block.inputs) ? Shape::And : Shape::Sums;
}

// The normal distribution is stood in for by a cubic that is flat beyond this many deviations.
constexpr float kWindow = 2.8F;

}  // namespace

SurrogateTables::SurrogateTables(const Wiring& of) : wiring(of) {
  for (const auto& entry : wiring.matrices) {
    throw_if_stopped();
    const Weights& weights = *entry.first;
    Layer layer{Matrix(weights, Matrix::Lines::Rows), {}};
    for (int row = 0; row < weights.rows; ++row) {
      std::int64_t squares = 0;
      for (const std::int16_t weight : weights.row(row)) squares += weight * weight;
      layer.mean_squares.push_back(static_cast<float>(squares) / std::max(weights.columns, 1));
    }
    layers.emplace(&weights, std::move(layer));
  }
  pass_effort = 500 + 4 * static_cast<Effort>(wiring.first_reader.back()) +
                20 * Effort{wiring.circuit.variable_count} + weight_count(wiring.circuit) / 20;
}

Surrogate::Surrogate(const SurrogateTables& tables)
    : tables_(tables),
      wiring_(tables.wiring),
      chances_(wiring_.places.size()),
      slopes_(chances_.size()),
      gradient_(chances_.size()),
      sum_pulls_(chances_.size()) {}

void Surrogate::forward(const Tracker& tracker, std::span<const float> chances, float blur) {
  std::copy(chances.begin(), chances.end(), chances_.begin());
  for (int index = 0; index < wiring_.layouts.size(); ++index) {
    const Shape shape = shape_of(wiring_.circuit.blocks[index]);
    if (shape == Shape::Sums) {
      forward_sums(tracker, index, blur);
    } else {
      forward_logic(index, shape == Shape::And);
    }
  }
}

void Surrogate::forward_logic(int index, bool is_and) {
  const Block& block = wiring_.circuit.blocks[index];
  float all = 1;
  for (const BlockInput& input : block.inputs) all *= chance_of(input.lit ^ !is_and);
  chances_[block.gates.front().out.number] = is_and ? all : 1 - all;
}

// The means are the tracker's exact sums, corrected for the signals that are in doubt.
void Surrogate::forward_sums(const Tracker& tracker, int index, float blur) {
  const Block& block = wiring_.circuit.blocks[index];
  multiples_.resize(block.inputs.size() + 1);
  std::size_t count = 0;
  Multiple<float> run;
  float variance = 0;
  for (const BlockInput& input : block.inputs) {
    if (input.column != run.line) {
      multiples_[count] = run;
      count += run.times != 0 ? 1 : 0;
      run = {input.column, 0};
    }
    const auto scale = static_cast<float>(input.scale);
    const float chance = chance_of(input.lit);
    run.times += scale * (chance - static_cast<float>(tracker.holds(input.lit)));
    variance += scale * scale * (chance * (1 - chance) + blur);
  }
  multiples_[count++] = run;

  const Wiring::Layout& layout = wiring_.layouts[index];
  line_.assign(layout.width, 0);
  const float* mean_squares = nullptr;
  if (block.weights) {
    add_lines(*layout.columns, std::span(multiples_).first(count), line_.data());
    mean_squares = tables_.layers.at(block.weights.get()).mean_squares.data();
  } else {
    for (std::size_t i = 0; i < count; ++i) line_[0] += multiples_[i].times;
  }
  for (const Gate& gate : block.gates) {
    const float excess = static_cast<float>(tracker.sum(index, gate.row) - gate.bound) + 0.5F +
                         line_[block.weights ? gate.row : 0];
    const float spread = variance * (block.weights ? mean_squares[gate.row] : 1);
    const float per_unit = 1 / (kWindow * std::sqrt(spread + 0.25F));
    const float z = std::clamp(excess * per_unit, -1.0F, 1.0F);
    chances_[gate.out.number] = 0.5F + z * (0.75F - 0.25F * z * z);
    slopes_[gate.out.number] = 0.75F * (1 - z * z) * per_unit;
  }
}

std::span<const float> Surrogate::gradient(std::span<const Loss::Wish> wishes) {
  std::fill(gradient_.begin(), gradient_.end(), 0);
  for (const Loss::Wish& wish : wishes) {
    const int number = wish.lit.var().number;
    (wiring_.places[number].block < 0 ? gradient_ : sum_pulls_)[number] +=
        wish.lit.negated() ? -wish.worth : wish.worth;
  }
  for (int index = std::ssize(wiring_.layouts) - 1; index >= 0; --index) {
    const Shape shape = shape_of(wiring_.circuit.blocks[index]);
    if (shape == Shape::Sums) {
      backward_sums(index);
    } else {
      backward_logic(index, shape == Shape::And);
    }
  }
  for (const Loss::Wish& wish : wishes) sum_pulls_[wish.lit.var().number] = 0;
  return gradient_;
}

// An input matters as far as none of the others settles the gate.
void Surrogate::backward_logic(int index, bool is_and) {
  const Block& block = wiring_.circuit.blocks[index];
  float pull = gradient_[block.gates.front().out.number];
  if (pull == 0) return;
  line_.assign(block.inputs.size() + 1, 1);
  for (std::size_t i = block.inputs.size(); i > 0; --i) {
    line_[i - 1] = line_[i] * chance_of(block.inputs[i - 1].lit ^ !is_and);
  }
  for (std::size_t i = 0; i < block.inputs.size(); ++i) {
    const Lit lit = block.inputs[i].lit;
    gradient_[lit.var().number] += (lit.negated() ? -pull : pull) * line_[i + 1];
    pull *= chance_of(lit ^ !is_and);
  }
}

void Surrogate::backward_sums(int index) {
  const Block& block = wiring_.circuit.blocks[index];
  multiples_.resize(block.gates.size());
  std::size_t count = 0;
  float total = 0;
  for (const Gate& gate : block.gates) {
    const int out = gate.out.number;
    const float pull = gradient_[out] * slopes_[out] + sum_pulls_[out];
    multiples_[count] = {gate.row, pull};
    count += pull != 0 ? 1 : 0;
    total += pull;
  }
  if (count == 0) return;
  if (block.weights) {
    const Matrix& rows = tables_.layers.at(block.weights.get()).rows;
    line_.resize(rows.width);
    add_lines(rows, std::span(multiples_).first(count), line_.data());
  }
  for (const BlockInput& input : block.inputs) {
    const auto scale = static_cast<float>(input.lit.negated() ? -input.scale : input.scale);
    gradient_[input.lit.var().number] += scale * (block.weights ? line_[input.column] : total);
  }
}

}  // namespace bnn::search
