#include <fmt/core.h>

#include <cctype>

#include "formats/stream/text.hpp"
#include "tools/bnnbench/family.hpp"
#include "tools/bnnbench/recipes.hpp"

namespace bnn {

namespace {

// A core enumerates so many bits in about a minute.
constexpr int kEnumerableBits = 32;

constexpr const char* kIntroduction = R"(# Verification of binarized neural networks

*A draft, written anew with the manifest. Copy it, and add the authors, the licence, the origin of
any trained network, and the solver times from `bnnbench report`.*

## The problem

A binarized neural network has weights and activations of one bit, or a few. Each neuron compares a
weighted sum of such values with a threshold, so the whole network is a Boolean circuit of
cardinality constraints. Narodytska et al. (*Verifying Properties of Binarized Deep Neural
Networks*, AAAI 2018) used this to check networks with SAT solvers. An instance is satisfiable
exactly when its question has a witness, such as an input near a given one with another class.

## The encoding

The instances were compiled from ONNX files by bnn2cnf. It turns each neuron into an exact integer
threshold, and folds the inputs and neurons that cannot change. Clause formats encode the remaining
sums with shared gates; OPB and LP files state each neuron as two inequalities. Each formula has a
map, with which `cnf2witness` turns a model into an input of the network.
)";

constexpr const char* kGeneratedNetworks = R"(
## The construction

The networks are drawn from a seed. Each has `width` input bits and `depth` hidden layers of as many
neurons. A neuron has `fan-in` weights of -1 or +1, and all units are read equally often. Unless
stated below, its threshold makes it fire on about half of all inputs.
)";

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

// With a cell for each dial.
Rows with_dials(Rows rows) {
  for (Row& row : rows) {
    for (const std::string_view dial : split(cell(row, "dials"), ' '))
      row[std::string(split(dial, '=').front())] = split(dial, '=').back();
  }
  return rows;
}

std::string construction_section(const Rows& manifest) {
  std::string text;
  for (const Recipe& recipe : recipes()) {
    const Rows own = with_dials(rows_with(manifest, "recipe", std::string(recipe.name)));
    if (own.empty()) continue;
    std::vector<std::string> dials;
    for (const auto& dial : recipe.defaults)
      dials.push_back(dial.first + " " + values_in(own, dial.first));
    text += fmt::format("\n**{}** ({} {}; {}). {}\n\n*A dedicated method.* {}\n", recipe.name,
                        own.size(), name_of(recipe.answer), join(dials, "; "), recipe.construction,
                        recipe.dedicated_method);
  }
  return text.empty() ? "" : kGeneratedNetworks + text;
}

std::string task_sections(const Rows& manifest) {
  std::string text;
  if (const Rows minimized = rows_with(manifest, "task", "minimize"); !minimized.empty()) {
    text +=
        fmt::format(R"(
## The objective

{} instances ask for the nearest witness. The hard constraints say that the input is a witness. The
soft clauses, or the terms after `min:`, add up to its distance from the given input. Under the norm
0 that is the number of changed inputs, under 1 the sum of the changes, under 2 the sum of their
squares, and under inf the largest change. The norm here is {}, and the known optima are {}.
)",
                    minimized.size(), values_in(minimized, "norm"), values_in(minimized, "cost"));
  }
  if (const Rows counted = rows_with(manifest, "task", "count"); !counted.empty()) {
    text += fmt::format(R"(
## The count

{} instances ask for the number of witnesses. They are projected on the variables of the inputs,
whose assignments match the witnesses one for one.
)",
                        counted.size());
  }
  return text;
}

// A density is a number, or "<" and a bound.
double density_of(const Row& row) {
  const std::string& text = cell(row, "witness_density");
  return parse_number(text.substr(text.starts_with('<') ? 1 : 0)).value_or(0);
}

std::string hardness_section(const Rows& manifest) {
  std::size_t timed = 0, decided = 0, enumerable = 0;
  double slowest = 0;
  const Row* densest = nullptr;
  for (const Row& row : manifest) {
    timed += cell(row, "bnnsolve_seconds").empty() ? 0 : 1;
    decided += parse_number(cell(row, "bnnsolve_seconds")) ? 1 : 0;
    slowest = std::max(slowest, cell_value(row, "bnnsolve_seconds"));
    enumerable +=
        parse_number(cell(row, "narrowest_cut")).value_or(kEnumerableBits + 1) <= kEnumerableBits
            ? 1
            : 0;
    if (density_of(row) > (densest == nullptr ? 0 : density_of(*densest))) densest = &row;
  }
  std::string text = R"(
## The answers, and how easy they are

A witness was replayed on the network's floating-point graph. Every other answer follows from the
construction or from a complete engine, as the manifest says of each instance.

)";
  if (timed > 0) {
    text += fmt::format(
        "- `bnnsolve` is a dedicated solver that works on the neurons, by enumeration, branching\n"
        "  with linear bounds, and local search. It decides {} of {}",
        decided, timed);
    if (decided > 0) text += fmt::format(", in up to {:.3f} s", slowest);
    text += decided < timed
                ? fmt::format(", with a limit of {} s.\n", values_in(manifest, "answer_limit"))
                : ".\n";
  }
  text += fmt::format(
      "- The narrowest cut, of free inputs or of a layer's open neurons, has this many bits: {}.\n"
      "  In {} of {} instances it has at most {}, whose patterns can be enumerated.\n",
      values_in(manifest, "narrowest_cut"), enumerable, manifest.size(), kEnumerableBits);
  if (densest != nullptr) {
    text += fmt::format(
        "- By uniform sampling, the share of input patterns that are witnesses is at most {:g}.\n",
        density_of(*densest));
  }
  return text;
}

}  // namespace

std::string family_description(const Rows& manifest) {
  std::string text = kIntroduction + construction_section(manifest) + task_sections(manifest) +
                     hardness_section(manifest) +
                     "\n## The instances\n\n| Parameter | Values |\n|---|---|\n";
  text += fmt::format("| instances | {} |\n", manifest.size());
  for (const std::string& answer : distinct_cells(manifest, "answer")) {
    text += fmt::format("| {} | {} |\n", markdown_text(answer),
                        rows_with(manifest, "answer", answer).size());
  }
  for (const char* column : {"model", "property", "norm", "epsilon", "format", "encoding",
                             "shuffle_seed", "free_bits", "variables", "constraints"}) {
    text += fmt::format("| {} | {} |\n", markdown_text(column), values_in(manifest, column));
  }
  return text +
         "\nThe file `manifest.csv` lists each instance with its sizes, hashes and answer.\n";
}

}  // namespace bnn
