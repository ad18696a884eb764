// Interval bounds fix many neurons of the first layer and almost none of the second, because they
// let the first layer's neurons vary independently. With few inputs, truth tables give the exact
// bounds of two layers at once. They stop there, and never reach an output: going on would be
// solving the query.
#include "lib/encode/constant_neurons.hpp"

#include <algorithm>

#include "lib/circuit/linear_sum.hpp"

namespace bnn {
namespace {

constexpr int kMostTabledInputs = 14;
constexpr std::int64_t kMostTabledTotal = 32767;  // sums are 16 bits wide
constexpr std::int64_t kMostTableWork = std::int64_t{1} << 29;
constexpr int kTableChunk = 256;

using Table = std::vector<std::uint8_t>;

class TwoLayers {
 public:
  explicit TwoLayers(const Circuit& circuit)
      : inputs_(circuit.legend.input_variables()),
        is_input_(circuit.variable_count + 1),
        is_neuron_(is_input_.size()),
        tables_(is_input_.size()) {
    for (const NeuronLabel& label : circuit.legend.neurons)
      is_neuron_[label.lit.var().number] = true;
  }

  bool tabulate_inputs() {
    if (inputs_.size() > kMostTabledInputs) return false;
    patterns_ = std::max(1 << inputs_.size(), kTableChunk);
    for (int bit = 0; bit < inputs_.size(); ++bit) {
      is_input_[inputs_[bit].number] = true;
      Table& table = tables_[inputs_[bit].number];
      table.resize(patterns_);
      // An odd factor shuffles the patterns, so that a neuron that varies shows it early.
      for (int i = 0; i < patterns_; ++i) table[i] = (i * 10'127) >> bit & 1;
    }
    return true;
  }

  void visit(const LinearSum& sum, const Gate& gate, Assignment& constants) {
    if (!is_neuron_[gate.out.number] || sum.total > kMostTabledTotal) return;
    bool is_first = true;
    for (const Term& term : sum.terms) {
      if (tables_[term.lit.var().number].empty()) return;
      is_first = is_first && is_input_[term.lit.var().number];
    }
    Table table(patterns_);
    int holding = 0;
    for (int first = 0; first < patterns_; first += kTableChunk) {
      work_ += std::ssize(sum.terms) * kTableChunk;
      if (work_ > kMostTableWork || (!is_first && holding != 0 && holding != first)) return;
      holding += fill_chunk(sum, sum.reduced(gate.bound), first, table);
    }
    if (holding == 0 || holding == patterns_) constants.set(Lit(gate.out) ^ (holding == 0));
    if (is_first) tables_[gate.out.number] = std::move(table);
  }

 private:
  int fill_chunk(const LinearSum& sum, std::int64_t bound, int first, Table& table) const {
    std::int16_t sums[kTableChunk] = {};
    for (const Term& term : sum.terms) {
      const std::uint8_t* values = &tables_[term.lit.var().number][first];
      const auto weight =
          static_cast<std::int16_t>(term.lit.negated() ? -term.weight : term.weight);
      if (term.lit.negated()) bound -= term.weight;
      for (int i = 0; i < kTableChunk; ++i) sums[i] += weight * values[i];
    }
    int holding = 0;
    for (int i = 0; i < kTableChunk; ++i) holding += table[first + i] = sums[i] >= int(bound);
    return holding;
  }

  std::vector<Var> inputs_;
  std::vector<bool> is_input_, is_neuron_;
  std::vector<Table> tables_;
  int patterns_ = 0;
  std::int64_t work_ = 0;
};

}  // namespace

std::optional<Assignment> constant_neurons(const Circuit& circuit) {
  TwoLayers layers(circuit);
  if (!layers.tabulate_inputs()) return std::nullopt;
  Assignment constants;
  for_each_row(circuit, [&](const LinearSum& sum, std::span<const Gate> gates) {
    for (const Gate& gate : gates) layers.visit(sum, gate, constants);
  });
  return constants;
}

}  // namespace bnn
