// Signals are independent coins, so a sum is spread around its mean, and a gate holds with the
// probability that this spread passes its threshold. The gradient is then a straight-through
// gradient whose window is as wide as the sum's own spread. AND and OR, as in pooling, are
// products. Only operations that IEEE 754 rounds exactly are used, so every processor gets the
// same bits.
#include "lib/circuit/mean_field.hpp"

#include <algorithm>
#include <cmath>

#include "lib/base/control.hpp"

namespace bnn {
namespace {

// The curve is wider than the normal distribution, since neurons are not really independent. Its
// long tails matter: they draw in the neurons that are still far from their thresholds.
constexpr float kCurveWidth = 4, kLeastVariance = 0.25F;

enum class Logic { None, And, Or };

Logic logic_of(const Block& block) {
  const auto is_unit = [](const BlockInput& input) { return input.scale == 1; };
  if (block.weights || block.gates.size() != 1 ||
      !std::all_of(block.inputs.begin(), block.inputs.end(), is_unit)) {
    return Logic::None;
  }
  const std::int64_t bound = block.gates.front().bound;
  return bound == 1 ? Logic::Or : bound == std::ssize(block.inputs) ? Logic::And : Logic::None;
}

}  // namespace

MeanField::MeanField(const Circuit& circuit, const Matrices& matrices)
    : circuit_(circuit),
      matrices_(matrices),
      chances_(circuit.variable_count + 1),
      slopes_(chances_.size()),
      gradient_(chances_.size()),
      sum_pulls_(chances_.size()) {}

void MeanField::forward(std::span<const float> chances, float blur) {
  std::copy(chances.begin(), chances.end(), chances_.begin());

  for (const Block& block : circuit_.blocks) {
    const Logic logic = logic_of(block);
    if (logic == Logic::None) {
      forward_sums(block, matrices_.of(block), blur);
      continue;
    }
    float all = 1;
    for (const BlockInput& input : block.inputs) all *= chance_of(input.lit ^ (logic == Logic::Or));
    chances_[block.gates.front().out.number] = logic == Logic::And ? all : 1 - all;
  }
}

void MeanField::forward_sums(const Block& block, const LayerMatrices* layer, float blur) {
  multiples_.resize(block.inputs.size() + 1);
  std::size_t count = 0;
  Moments column;
  for (const BlockInput& input : block.inputs) {
    if (layer != nullptr && input.column != column.line) {
      multiples_[count++] = column;
      column = {input.column};
    }
    const auto scale = static_cast<float>(input.scale);
    const float chance = chance_of(input.lit);
    column.mean += scale * chance;
    column.variance += scale * scale * (chance * (1 - chance) + blur);
  }
  // A block whose inputs all became constants may have no column left.
  if (!block.inputs.empty()) multiples_[count++] = column;
  if (layer != nullptr) {
    throw_if_stopped();
    add_lines(layer->columns, std::span(multiples_).first(count), means_, &variances_);
  }

  for (const Gate& gate : block.gates) {
    const float lead =
        (layer != nullptr ? means_[gate.row] : column.mean) + 0.5F - static_cast<float>(gate.bound);
    const float width = kCurveWidth * ((layer != nullptr ? variances_[gate.row] : column.variance) +
                                       kLeastVariance);

    const float per_unit = 1 / std::sqrt(width + lead * lead);
    chances_[gate.out.number] = std::clamp(0.5F + 0.5F * lead * per_unit, 0.0F, 1.0F);
    slopes_[gate.out.number] = 0.5F * width * per_unit * per_unit * per_unit;
  }
}

const std::vector<float>& MeanField::gradient(std::span<const Wish> wishes) {
  std::fill(gradient_.begin(), gradient_.end(), 0);
  for (const Wish& wish : wishes) {
    const int number = wish.lit.var().number;
    // Only a sum's gate has a slope.
    (slopes_[number] == 0 ? gradient_ : sum_pulls_)[number] +=
        wish.lit.negated() ? -wish.worth : wish.worth;
  }
  for (auto block = circuit_.blocks.rbegin(); block != circuit_.blocks.rend(); ++block) {
    const Logic logic = logic_of(*block);
    if (logic == Logic::None) {
      backward_sums(*block, matrices_.of(*block));
    } else {
      backward_logic(*block, logic == Logic::And);
    }
  }
  for (const Wish& wish : wishes) sum_pulls_[wish.lit.var().number] = 0;
  return gradient_;
}

// An input matters as far as none of the others settles the gate.
void MeanField::backward_logic(const Block& block, bool is_and) {
  float pull = gradient_[block.gates.front().out.number];
  if (pull == 0) return;
  std::vector<float>& later = means_;
  later.assign(block.inputs.size() + 1, 1);
  for (std::size_t i = block.inputs.size(); i > 0; --i) {
    later[i - 1] = later[i] * chance_of(block.inputs[i - 1].lit ^ !is_and);
  }
  for (std::size_t i = 0; i < block.inputs.size(); ++i) {
    const Lit lit = block.inputs[i].lit;
    gradient_[lit.var().number] += (lit.negated() ? -pull : pull) * later[i + 1];
    pull *= chance_of(lit ^ !is_and);
  }
}

void MeanField::backward_sums(const Block& block, const LayerMatrices* layer) {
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
  if (layer != nullptr) add_lines(layer->rows, std::span(multiples_).first(count), means_, nullptr);
  for (const BlockInput& input : block.inputs) {
    const auto scale = static_cast<float>(input.lit.negated() ? -input.scale : input.scale);
    gradient_[input.lit.var().number] += scale * (layer != nullptr ? means_[input.column] : total);
  }
}

}  // namespace bnn
