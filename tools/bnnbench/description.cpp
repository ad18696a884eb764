#include <fmt/core.h>

#include <cctype>

#include "formats/stream/text.hpp"
#include "tools/bnnbench/family.hpp"

namespace bnn {

namespace {

std::string markdown_text(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (std::ispunct(code) != 0 && letter != '.' && letter != ',' && letter != '-') escaped += '\\';
    escaped += std::iscntrl(code) != 0 ? ' ' : letter;
  }
  return escaped;
}

std::string values_in(Rows rows, const std::string& column) {
  sort_rows(rows, {column});
  std::vector<std::string> values = distinct_cells(rows, column);
  std::erase(values, "");
  if (values.empty()) return "none";
  const bool is_span = values.size() > 5 && parse_number(values.front());
  return markdown_text(is_span ? values.front() + " to " + values.back() : join(values, ", "));
}

}  // namespace

std::string family_description(const Rows& manifest) {
  std::string text = R"(# Verification of binarized neural networks

*A draft, written anew with the manifest. Copy it, and add the authors, the origin and licence of
the networks and inputs, and the solver times from `bnnbench report`.*

## The problem

A binarized neural network has weights and activations of one bit, or a few. Each neuron compares a
weighted sum of such values with a threshold, so the whole network is a Boolean circuit of
cardinality constraints. Narodytska et al. (*Verifying Properties of Binarized Deep Neural
Networks*, AAAI 2018) used this to check networks with SAT solvers. Their main question is local
robustness: can an input change its class while it moves by at most a radius epsilon?

## The encoding

The instances were compiled from ONNX files by bnn2cnf. It turns each neuron into an exact integer
threshold, folds the inputs and neurons that cannot change within the query, and encodes the
remaining sums with shared gates. An instance is satisfiable exactly when its query has a witness,
such as an adversarial input. The free bits encode the inputs that can change, and unit propagation
derives the neurons from them. An unsatisfiable instance therefore tends to double in hardness with
each free bit.

## The answers

A satisfiable instance has a witness that was replayed on the network's floating-point graph. An
unsatisfiable one was refuted by the complete engine that the manifest names. Each formula has a
map, with which `cnf2witness` turns a model into an input of the network.

## The instances

| Parameter | Values |
|---|---|
)";
  text += fmt::format("| instances | {} |\n", manifest.size());
  for (const std::string& answer : distinct_cells(manifest, "answer")) {
    text += fmt::format("| {} | {} |\n", answer, rows_with(manifest, "answer", answer).size());
  }
  for (const char* column : {"model", "property", "norm", "epsilon", "format", "encoding",
                             "shuffle_seed", "free_bits", "variables", "constraints"}) {
    text += fmt::format("| {} | {} |\n", markdown_text(column), values_in(manifest, column));
  }
  return text +
         "\nThe file `manifest.csv` lists each instance with its sizes, hashes and answer.\n";
}

}  // namespace bnn
