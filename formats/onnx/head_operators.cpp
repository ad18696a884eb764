// Operators that end a classifier. They add no instruction: the class is decided on their operand.
#include "formats/onnx/operator.hpp"

namespace bnn {
namespace {

void require_all_classes(const TensorView& logits, std::int64_t covered) {
  if (covered != logits.size() || covered < 2) {
    fail("it covers {} of the {} scores in the shape {}; it must cover all, and at least two",
         covered, logits.size(), shape_label(logits.shape));
  }
}

template <Head Kind>
void softmax_head(Call& call) {
  const TensorView& logits = call.input(0);
  // Before opset 13 it covered every dimension from its axis on.
  const bool single_axis = call.opset >= 13;
  const auto first = logits.shape.begin() +
                     checked_axis(call.integer("axis", single_axis ? -1 : 1), logits.rank());
  require_all_classes(logits, element_count({first, single_axis ? first + 1 : logits.shape.end()}));
  call.outputs.push_back({.value = logits, .head = Kind});
}

Symbol class_index(const Call& call, std::int64_t default_axis, Head head) {
  const Symbol& scores = call.symbol(0);
  const TensorView& logits = scores.head <= Head::Sigmoid ? scores.value : call.input(0);
  require_all_classes(
      logits, logits.shape[checked_axis(call.integer("axis", default_axis), logits.rank())]);
  return {logits, OnnxType::Int64, head, scores.head != Head::Logits};
}

void arg_max(Call& call) {
  const bool last = call.integer("select_last_index", 0) != 0;
  call.outputs.push_back(class_index(call, 0, last ? Head::LastTopClass : Head::FirstTopClass));
}

void top_k(Call& call) {
  const float count = call.has_input(1) ? call.scalar_input(1) : call.integer("k", 0);
  if (count != 1 || call.integer("largest", 1) == 0) {
    fail("only the single largest entry is supported; set k to 1 or export the scores");
  }
  const Symbol index = class_index(call, -1, Head::FirstTopClass);
  call.outputs = {{.value = index.value, .is_usable = false}, index};
}

}  // namespace

OperatorTable head_operators() {
  return {
      {"ArgMax", arg_max},
      {"LogSoftmax", softmax_head<Head::LogSoftmax>},
      {"Softmax", softmax_head<Head::Softmax>},
      {"TopK", top_k},
  };
}

}  // namespace bnn
