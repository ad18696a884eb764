// Lowering runs the program on symbols. Between two sums, each element is a function of one input,
// sum or pool: a Map extends the function and a Gather moves it. When a sum reads elements, their
// functions are resolved into steps, whatever operators spelt them; where they are affine instead,
// the sums merge. Adding two different signals is such a sum too.
#include "lib/network/model.hpp"

#include "lib/base/control.hpp"
#include "lib/base/error.hpp"
#include "lib/graph/layout.hpp"
#include "lib/network/binary_weights.hpp"
#include "lib/network/lowering.hpp"
#include "lib/network/nested_sum.hpp"
#include "lib/network/nested_work.hpp"
#include "lib/network/summed_features.hpp"

namespace bnn {
namespace {

using Elements = std::vector<Element>;

class SymbolicRun {
 public:
  SymbolicRun(const Program& program, Lowering& lowering)
      : program_(program), lowering_(lowering), tensors_(program.tensors.size()) {}

  void run() {
    std::vector<const Instruction*> last_reader(tensors_.size());
    for (const Instruction& instruction : program_.instructions) {
      for (const TensorRead& operand : instruction.operands)
        last_reader[operand.tensor] = &instruction;
    }
    tensors_[kInputTensor] =
        add_preactivation({{"input", "input"}}, program_.tensors[kInputTensor].size);
    std::string place = "the output";
    try {
      for (const Instruction& instruction : program_.instructions) {
        throw_if_stopped();
        place = instruction.origin.label();
        tensors_[instruction.output] = std::visit(
            [&](const auto& action) { return apply(instruction, action); }, instruction.action);
        for (const TensorRead& operand : instruction.operands) {
          if (last_reader[operand.tensor] == &instruction) tensors_[operand.tensor] = Elements();
        }
      }
      add_head(lowering_, elements(program_.logits));
    } catch (const Error& error) {
      fail("{}: {}", place, error.what());
    }
  }

 private:
  const Elements& elements(TensorId id) {
    if (tensors_[id].empty()) {
      for (const float value : program_.tensors[id].values) {
        tensors_[id].push_back({.function = lowering_.functions.constant(value)});
      }
    }
    return tensors_[id];
  }

  Elements add_preactivation(Preactivation preactivation, int size) {
    Elements results(size);
    for (int index = 0; index < size; ++index) {
      results[index] = {static_cast<std::int32_t>(lowering_.preactivations.size()), index};
    }
    lowering_.preactivations.push_back(std::move(preactivation));
    return results;
  }

  int output_size(const Instruction& instruction) const {
    return program_.tensors[instruction.output].size;
  }

  Elements apply(const Instruction& instruction, const MapInstruction& map) {
    Functions& functions = lowering_.functions;
    Elements results(output_size(instruction), {.function = Functions::kZero});
    std::vector<Functions::Operands> operands(
        results.size(), {Functions::kZero, Functions::kZero, Functions::kZero});
    std::vector<int> shortcuts;
    Elements addends;  // two for each of them
    for (int place = 0; place < instruction.operands.size(); ++place) {
      const TensorRead& operand = instruction.operands[place];
      const Elements& source = elements(operand.tensor);
      for (std::size_t i = 0, next = 0; i < results.size();
           next = next + 1 < source.size() ? next + 1 : 0) {
        for (int copy = 0; copy < operand.repeat; ++copy, ++i) {
          operands[i][place] = source[next].function;
          if (join(results[i], source[next])) continue;
          if (map.op != Op::Add && map.op != Op::Sub) refuse_combination(map.op);
          shortcuts.push_back(static_cast<int>(i));
          addends.insert(addends.end(), {results[i], source[next]});
          operands[i].fill(Functions::kZero);
        }
      }
    }
    for (std::size_t i = 0; i < results.size(); ++i) {
      const bool repeats = i > 0 && operands[i] == operands[i - 1];
      results[i].function =
          repeats ? results[i - 1].function : functions.apply(map.op, operands[i]);
      if (functions.is_constant(results[i].function)) {
        results[i] = {.function = results[i].function};
      } else if (!repeats && !functions.is_affine(results[i].function) &&
                 !functions.has_step(results[i].function)) {
        lowering_.bends[results[i].function] = instruction.origin.kind;
      }
    }
    if (shortcuts.empty()) return results;
    const Elements sums = add_shortcuts(instruction.origin, addends, map.op == Op::Add ? 1 : -1);
    for (std::size_t i = 0; i < sums.size(); ++i) results[shortcuts[i]] = sums[i];
    return results;
  }

  // Gives `result` the source of `operand`, if that has one. False if it has another already.
  bool join(Element& result, const Element& operand) const {
    if (lowering_.functions.is_constant(operand.function)) return true;
    if (result.function != Functions::kZero &&
        (result.preactivation != operand.preactivation || result.index != operand.index))
      return false;
    result = operand;
    return true;
  }

  [[noreturn]] static void refuse_combination(Op op) {
    fail("it {}, which is neither affine nor a step; signals may only be added, summed and pooled",
         op == Op::Mul || op == Op::Div
             ? "scales one signal by another, as XNOR-Net's activation scale does"
             : "combines two different signals");
  }

  Elements add_shortcuts(const Origin& origin, const Elements& addends, float sign) {
    refuse_flips();
    const SumInstruction pairs{.patches = {2, progression(0, std::ssize(addends))}, .rows = 1};
    return add_preactivation(
        {origin, sum_of_sums(lowering_, pairs, std::array{1.0F, sign}, addends, Nesting::Shortcut)},
        pairs.patches.count());
  }

  Elements apply(const Instruction& instruction, const GatherInstruction& gather) {
    std::vector<std::span<const Element>> operands;
    operands.reserve(instruction.operands.size());
    for (const TensorRead& operand : instruction.operands)
      operands.emplace_back(elements(operand.tensor));
    return gather_elements<Element>(gather.indices, operands);
  }

  Elements apply(const Instruction& instruction, const SumInstruction& sum) {
    const std::vector<float>& weights = program_.tensors[instruction.operands[1].tensor].values;
    const Elements operand =
        with_features_as_sums(lowering_, elements(instruction.operands[0].tensor));
    const bool is_nested = std::ranges::any_of(
        operand, [&](const Element& element) { return is_affine_in_sum(lowering_, element); });
    if (is_nested) {
      refuse_flips();
      return add_preactivation(
          {instruction.origin, sum_of_sums(lowering_, sum, weights, operand, Nesting::Layer)},
          output_size(instruction));
    }
    const bool may_flip = lowering_.signs == Signs::Flipping && !sum.is_pool;
    return add_preactivation(
        {instruction.origin, sum_of_units(sum, weights, add_units(lowering_, operand),
                                          may_flip ? first_weight_of(program_, instruction) : -1)},
        output_size(instruction));
  }

  // The weights of a sum of sums are products of the graph's.
  void refuse_flips() const {
    if (lowering_.signs == Signs::Flipping)
      fail(
          "it sums a table's features, or other sums as behind a shortcut or a mean, but "
          "--weight-flips needs each layer to read pixels or steps alone; drop the option");
  }

  Elements apply(const Instruction& instruction, const MaxInstruction& max) {
    return add_preactivation({.origin = instruction.origin,
                              .pool = &max.patches,
                              .pooled = elements(instruction.operands[0].tensor)},
                             output_size(instruction));
  }

  const Program& program_;
  Lowering& lowering_;
  std::vector<Elements> tensors_;
};

// A residue depends on all that comes before, so only networks that are equal as a whole share it.
void spell_as_a_whole(Network& network) {
  Fingerprint whole;
  for (const Layer& layer : network.layers) {
    for (const Unit unit : layer.patches) whole.add(unit);
    for (const Neuron& neuron : layer.neurons) whole.add(neuron);
    for (const Activation& activation : layer.activations) whole.add(activation.spelling);
    if (!layer.weights) continue;
    for (const std::int16_t digit : layer.weights->digits->values) whole.add(digit);
  }
  for (Layer& layer : network.layers) {
    for (Activation& activation : layer.activations) activation.spelling.add(whole);
  }
  for (Score& score : network.scores) score.spelling.add(whole);
}

void check_domain(const Program& program, const InputDomain& domain) {
  for (int input = 0; input < domain.ranges.size(); ++input) {
    const Interval range = domain.ranges[input];
    const float first = domain.to_float(input, range.low);
    const float last = domain.to_float(input, range.high);
    if (!std::isfinite(first) || !std::isfinite(last)) {
      fail("input {} is not finite after scaling; check divide, mean and std", input);
    }
    if (!program.integer_inputs) continue;
    const Range allowed = *program.integer_inputs;
    const bool has_whole_steps =
        domain.kind == InputDomain::Kind::Steps
            ? domain.steps[input].step == std::trunc(domain.steps[input].step)
            : domain.kind == InputDomain::Kind::Integers && domain.divide[input] == 1 &&
                  domain.deviation[input] == 1;
    const bool is_unscaled = has_whole_steps && first == std::trunc(first);
    if (!is_unscaled || !allowed.contains(first) || !allowed.contains(last)) {
      fail(
          "the model's input type holds the integers {} to {}; keep range within them, with no "
          "divide or std, or export the model with a float32 input",
          allowed.low, allowed.high);
    }
  }
}

}  // namespace

std::string hardware_misfit(const Model& model, const Point& low, const Point& high) {
  const InputDomain& domain = model.domain;
  for (const HardwareType& type : model.graph.program->hardware_inputs) {
    for (int input = 0; input < low.size(); ++input) {
      const auto holds = [&](InputValue value) {
        return type.holds(domain.to_float(input, value));
      };
      const bool is_spaced_by_one = domain.kind == InputDomain::Kind::Integers &&
                                    domain.divide[input] == 1 && domain.deviation[input] == 1 &&
                                    !type.skips_zero;
      bool fits = holds(low[input]) && holds(high[input]);
      for (InputValue value = low[input]; fits && !is_spaced_by_one && value < high[input]; ++value)
        fits = holds(value);
      if (fits) continue;
      if (type.skips_zero)
        return "the hardware takes only -1 and 1; give them as bits, with range 0:1, mean 0.5 and "
               "std 0.5";
      return fmt::format(
          "the hardware takes {}, the integers {} to {}; keep range within them, with no divide or "
          "std",
          type.name, type.values.low, type.values.high);
    }
  }
  return "";
}

std::string hardware_misfit(const Model& model) {
  Point low, high;
  for (const Interval range : model.domain.ranges) {
    low.push_back(range.low);
    high.push_back(range.high);
  }
  return hardware_misfit(model, low, high);
}

Model lower(Graph graph, InputDomain domain, KnifeEdges knife_edges, Signs signs) {
  invariant(domain.ranges.size() == graph.input_count);
  check_domain(*graph.program, domain);
  check_nested_work(*graph.program);
  Lowering lowering{domain, knife_edges, signs};
  lowering.network.input_count = lowering.network.unit_count = graph.input_count;
  SymbolicRun(*graph.program, lowering).run();
  if (lowering.network.has_residue) spell_as_a_whole(lowering.network);
  return {std::move(graph), std::move(domain), std::move(lowering.network), knife_edges};
}

}  // namespace bnn
