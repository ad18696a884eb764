// Operators that make constants, or that give a tensor another shape and move nothing.
#include <set>

#include "formats/onnx/element_type.hpp"
#include "formats/onnx/operator.hpp"
#include "lib/graph/layout.hpp"

namespace bnn {
namespace {

// These pass the result of a head through. A class index has no shape worth following.
void give_reshaped(Call& call, Shape (*new_shape)(const Call&, const Shape&)) {
  Symbol symbol = call.symbol(0);
  if (!names_class(symbol.head)) {
    symbol.value = reshaped(symbol.value, new_shape(call, symbol.value.shape));
  }
  call.outputs.push_back(std::move(symbol));
}

template <Shape (*NewShape)(const Call&, const Shape&)>
void reshaping(Call& call) {
  give_reshaped(call, NewShape);
}

Shape reshape_shape(const Call& call, const Shape& old) {
  Shape shape = call.list("shape", 1).value_or(Shape{});
  for (int axis = 0; axis < std::min(shape.size(), old.size()); ++axis) {
    if (shape[axis] == 0 && call.integer("allowzero", 0) == 0) shape[axis] = old[axis];
  }
  if (const auto open = std::find(shape.begin(), shape.end(), -1); open != shape.end()) {
    *open = 1;
    *open = element_count(old) / std::max(element_count(shape), 1);
  }
  return shape;
}

Shape flatten_shape(const Call& call, const Shape& old) {
  const std::int64_t stated = call.integer("axis", 1);
  const auto middle =
      old.begin() + (stated == old.size() ? stated : checked_axis(stated, old.size()));
  return {element_count({old.begin(), middle}), element_count({middle, old.end()})};
}

std::set<int> axis_set(const Integers& axes, int rank) {
  std::set<int> set;
  for (const std::int64_t axis : axes) set.insert(checked_axis(axis, rank));
  return set;
}

Shape squeeze_shape(const Call& call, const Shape& old) {
  const std::set<int> axes = axis_set(call.list("axes", 1).value_or(Integers{}), old.size());
  Shape shape;
  for (int axis = 0; axis < old.size(); ++axis) {
    if (axes.empty() ? old[axis] != 1 : !axes.contains(axis)) shape.push_back(old[axis]);
  }
  return shape;
}

Shape unsqueeze_shape(const Call& call, const Shape& old) {
  const Integers stated = call.list("axes", 1).value_or(Integers{});
  const std::set<int> axes = axis_set(stated, old.size() + stated.size());
  if (axes.size() != stated.size()) fail("it names an axis twice");
  Shape shape = old;
  for (const int axis : axes) shape.insert(shape.begin() + axis, 1);
  return shape;
}

void pass_through(Call& call) { call.outputs.push_back(call.symbol(0)); }

void dropout(Call& call) {
  if (call.has_input(2) && call.scalar_input(2) != 0) {
    fail("it is in training mode; export the model after model.eval()");
  }
  pass_through(call);
}

OnnxTensor list_tensor(const Integers& values) {
  return integer_tensor({std::ssize(values)}, values, OnnxType::Int64);
}

void give_tensor(Call& call, OnnxTensor tensor) {
  call.outputs.push_back(parameter_symbol(call.builder, std::move(tensor)));
}

OnnxTensor constant_tensor(const Call& call) {
  if (call.has("value_float")) return {{}, {call.attribute<float>("value_float")}};
  if (call.has("value_int")) {
    return integer_tensor({}, {call.attribute<std::int64_t>("value_int")}, OnnxType::Int64);
  }
  if (call.has("value_ints")) {
    return list_tensor(call.attribute<Integers>("value_ints"));
  }
  if (call.has("value_floats")) {
    const auto values = call.attribute<std::vector<float>>("value_floats");
    return {{std::ssize(values)}, values};
  }
  return call.attribute<OnnxTensor>("value");
}

void constant_of_shape(Call& call) {
  const OnnxTensor fill =
      call.has("value") ? call.attribute<OnnxTensor>("value") : OnnxTensor{{}, {0}};
  if (fill.values.size() != 1) fail("its value must be a single number");
  const Shape shape = call.integer_input(0);
  const std::vector<float> values(call.builder.reserve(shape), fill.values[0]);
  call.give(call.builder.constant(shape, values), fill.type);
}

void shape_of(Call& call) {
  const Symbol& symbol = call.symbol(0);
  const Shape& shape = symbol.head <= Head::Sigmoid ? symbol.value.shape : call.input(0).shape;
  const std::int64_t rank = shape.size();
  const auto place = [&](std::int64_t axis) {
    return shape.begin() + std::clamp<std::int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  const auto start = place(call.integer("start", 0));
  const auto end = std::max(start, place(call.integer("end", rank)));
  give_tensor(call, list_tensor(Shape(start, end)));
}

void integer_range(Call& call) {
  const auto bound = [&](int index) {
    return call.integer_input(index).size() == 1 ? call.integer_input(index)[0]
                                                 : std::int64_t(call.scalar_input(index));
  };
  if (bound(2) == 0) fail("its step is 0");
  const double count = std::max(std::ceil(double(bound(1) - bound(0)) / bound(2)), 0.0);
  const Shape shape{static_cast<std::int64_t>(count)};
  const Indices values = progression(bound(0), call.builder.reserve(shape), bound(2));
  call.give_number(call.builder.constant(shape, {values.begin(), values.end()}),
                   call.symbol(0).type);
}

}  // namespace

OperatorTable shape_operators() {
  return {
      {"Constant", [](Call& call) { give_tensor(call, constant_tensor(call)); }},
      {"ConstantOfShape", constant_of_shape},
      {"Dropout", dropout},
      {"Flatten", reshaping<flatten_shape>},
      {"Identity", pass_through},
      {"Range", integer_range},
      {"Reshape", reshaping<reshape_shape>},
      {"Shape", shape_of},
      {"Size",
       [](Call& call) { call.give(call.builder.scalar(call.input(0).size()), OnnxType::Int64); }},
      {"Squeeze", reshaping<squeeze_shape>},
      {"Unsqueeze", reshaping<unsqueeze_shape>},
  };
}

}  // namespace bnn
