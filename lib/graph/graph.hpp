#pragma once

#include <memory>
#include <span>
#include <vector>

#include "lib/base/types.hpp"

namespace bnn {

struct Program;

// What the graph does with its logits.
enum class Head { Logits, Softmax, LogSoftmax, Sigmoid, FirstTopClass, LastTopClass };

struct Inference {
  std::vector<float> logits;   // the scores that decide the class
  std::vector<float> outputs;  // the graph's own output, after its head
};

// The float32 meaning of an ONNX graph, for one sample, with its constants folded.
struct Graph {
  Shape input_shape;  // a symbolic batch size reads as 1
  int input_count = 0;
  int logit_count = 0;
  int output_count = 0;
  Head head = Head::Logits;
  bool picks_from_softmax = false;  // its ArgMax or TopK reads a Softmax, which can make ties
  std::shared_ptr<const Program> program;
};

inline bool names_class(Head head) {
  return head == Head::FirstTopClass || head == Head::LastTopClass;
}

Inference run(const Graph& graph, std::span<const float> input);

// The class on top: the lowest index wins a tie, unless the head says the last.
ClassIndex top_class(std::span<const float> logits, Head head);

// Whether some input reaches a sum before it meets a step.
bool sums_raw_inputs(const Graph& graph);

}  // namespace bnn
