// The reduction that makes counting for BNNs #P-hard (Baluta et al., CCS 2019). Bits become -1 and
// +1. A clause of m literals is a neuron with their signs as weights, which fires unless its sum is
// -m. The output is positive when every such neuron fires.
#include "formats/onnx/formula_network.hpp"

#include <algorithm>
#include <vector>

#include "formats/dimacs/read_dimacs.hpp"
#include "formats/onnx/blueprint_onnx.hpp"
#include "lib/base/error.hpp"

namespace bnn {

namespace {

synthetic::Layer read_clause_neurons(DimacsReader& reader, const Scanner& scanner) {
  synthetic::Layer layer;
  std::int64_t literals = 0;
  for (std::vector<std::int32_t> clause; reader.next(clause);) {
    std::sort(clause.begin(), clause.end());
    clause.erase(std::unique(clause.begin(), clause.end()), clause.end());
    const bool is_tautology = std::any_of(clause.begin(), clause.end(), [&](std::int32_t literal) {
      return std::binary_search(clause.begin(), clause.end(), -literal);
    });
    if (is_tautology) continue;
    literals += std::ssize(clause);
    if (literals > kMostReducedLiterals) {
      scanner.refuse(fmt::format("over {} literals, which is the limit", kMostReducedLiterals));
    }
    synthetic::Neuron& neuron = layer.neurons.emplace_back();
    neuron.bias = static_cast<float>(clause.size()) - 1;
    for (const std::int32_t literal : clause)
      neuron.weights.push_back({std::abs(literal) - 1, literal > 0 ? 1 : -1});
  }
  return layer;
}

}  // namespace

std::string formula_network(Scanner& formula) {
  DimacsReader reader(formula);
  if (std::max<std::int64_t>(reader.variables(), reader.clauses()) > kMostReducedClauses) {
    formula.refuse(fmt::format("{} variables and {} clauses; the limit is {} of each",
                               reader.variables(), reader.clauses(), kMostReducedClauses));
  }
  synthetic::Blueprint network{{std::max(reader.variables(), 1)}};
  std::vector<synthetic::Neuron>& clauses =
      network.layers.emplace_back(read_clause_neurons(reader, formula)).neurons;
  // A network needs an input and a neuron. Neither of these changes the number of models.
  if (reader.variables() == 0) clauses.push_back({{{0, -1}}});
  if (clauses.empty()) clauses.push_back({.bias = 1});
  synthetic::Neuron all{.bias = static_cast<float>(1 - std::ssize(clauses))};
  for (std::int32_t clause = 0; clause < std::ssize(clauses); ++clause)
    all.weights.push_back({clause, 1});
  network.layers.push_back({{std::move(all)}});
  return blueprint_onnx(network);
}

}  // namespace bnn
