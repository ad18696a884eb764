#pragma once

#include "lib/graph/graph.hpp"
#include "lib/network/input_domain.hpp"
#include "lib/network/network.hpp"

namespace bnn {

// Which knife edges may go either way.
enum class KnifeEdges { None, Sums, All };

// A graph with its integer form on one input domain.
struct Model {
  Graph graph;
  InputDomain domain;
  Network network;

  // A single output stands for two classes: class 1 when it is positive, else class 0.
  int class_count() const { return std::max(graph.logit_count, 2); }
};

// Refuses, naming the node, what has no exact integer form.
Model lower(Graph graph, InputDomain domain, KnifeEdges knife_edges = KnifeEdges::Sums);

}  // namespace bnn
