#pragma once

#include "lib/graph/graph.hpp"
#include "lib/network/input_domain.hpp"
#include "lib/network/network.hpp"

namespace bnn {

// Which readings count: those of every faithful runtime, those that differ only in the order of
// an inexact sum, or the interpreter's alone.
enum class KnifeEdges { None, Sums, All };

// Flipping: the network holds for every choice of its binary weights' signs.
enum class Signs { Fixed, Flipping };

// A graph with its integer form on one input domain.
struct Model {
  Graph graph;
  InputDomain domain;
  Network network;
  KnifeEdges knife_edges = KnifeEdges::All;

  // A single output stands for two classes: class 1 when it is positive, else class 0.
  int class_count() const { return std::max(graph.logit_count, 2); }
  // Nothing for the class whose score is the constant 0.
  std::optional<int> logit_of(ClassIndex chosen) const {
    if (graph.logit_count > 1) return chosen.value;
    return chosen.value == 1 ? std::optional(0) : std::nullopt;
  }
};

// Why FINN's hardware cannot take every input in the domain, or from `low` to `high`; empty if it
// can. Such a model loads on any domain, but means nothing outside its input's type.
std::string hardware_misfit(const Model& model);
std::string hardware_misfit(const Model& model, const Point& low, const Point& high);

// Refuses, naming the node, what has no integer form.
Model lower(Graph graph, InputDomain domain, KnifeEdges knife_edges = KnifeEdges::All,
            Signs signs = Signs::Fixed);

}  // namespace bnn
