// The plain translation: a query as inequalities, with nothing folded or merged. Whenever some
// reading has a witness, they have a solution. This folder is trusted, so it is kept simple.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "lib/circuit/logit_windows.hpp"
#include "lib/network/output_order.hpp"
#include "lib/proof/check/cutting_planes.hpp"
#include "lib/query/query.hpp"

namespace bnn::pb {

// Rises whenever the same model and query give other inequalities.
inline constexpr int kTranslationRevision = 1;

// What the variables and inequalities stand for. Only the writer of a proof needs to know.
struct Outline {
  // Inequality `id` is what `out` implies, and the next one what its negation does.
  struct Gate {
    Literal out;
    Id id = 0;
    std::optional<std::array<int, 4>> step;  // of a neuron: its copy, layer, number and step
    bool is_level = false;                   // of a value that a pool reads
  };
  struct Input {
    std::vector<Literal> bits;              // where a sum reads it
    std::map<InputValue, Literal> reaches;  // whether it is at least that
  };
  // The digits count a logit's entry. Inequality `id` says that its sum is at least theirs, and the
  // next one that it is at most theirs.
  struct Logit {
    std::vector<Literal> digits;
    Id id = 0;
  };
  // It implies that two logits stand in some order, by clauses on their digits.
  struct Comparison {
    Literal out;
    int left = 0, right = 0;
  };
  // Any comparison, by its logits' numbers in their networks; none for the constant 0.
  struct Order {
    Literal out;
    std::optional<int> left, right;
    OutputOrder order;
  };
  // A part of the goal. Inequality `id` is what it implies, of other parts or of the logits' sums.
  struct Condition {
    Literal out;
    Id id = 0;
    bool reads_sums = false;
  };

  std::uint32_t variables = 0;
  Id inequalities = 0;
  std::vector<std::array<Input, 2>> inputs;  // the second is for pairs
  std::vector<Gate> gates;                   // each after those that it reads
  std::vector<Logit> logits;
  std::vector<Comparison> comparisons;
  std::vector<Order> orders;
  std::vector<Condition> conditions;  // each after those that it reads
  std::vector<Id> exclusions;
  std::optional<Id> budget;
  std::map<std::int32_t, Literal> flips;  // by the weight's number
  Id flip_limit = 0;
};

// The query neither minimizes nor counts. The windows need no trust: they only say where a
// comparison is fine. A logit that has none gets its whole range.
Outline translate(const Query& query, const LogitWindows& windows, FormulaSink& sink);

}  // namespace bnn::pb
