// Each threshold is taken from a value that the network so far really gives, so that neurons
// switch and sums land on their thresholds. Of a few draws, the first that reaches several classes
// is kept.
#include "tests/support/random_network.hpp"

#include <numeric>
#include <random>
#include <set>

#include "formats/onnx/onnx_builder.hpp"
#include "formats/onnx/read_onnx.hpp"
#include "lib/graph/builder.hpp"

namespace bnn::test {
namespace {

using Numbers = std::vector<float>;
using Sizes = std::vector<std::int64_t>;
constexpr const char* kQonnx = "qonnx.custom_op.general";

class NetworkDraw {
 public:
  NetworkDraw(std::mt19937_64& random, const NetworkRecipe& recipe)
      : random_(random),
        recipe_(recipe),
        shape_{1, 1, recipe.height, recipe.width},
        onnx_({kSymbolicSize, 1, recipe.height, recipe.width}) {
    for (Numbers& sample : samples_) {
      while (sample.size() < size())
        sample.push_back(recipe.range.low + below(recipe.range.size()));
    }
    read_inputs();
    for (int layers = below(3); layers > 0; --layers) add_convolution_block();
    flatten();
    for (int layers = one_in(6) ? 0 : 1 + one_in(3); layers > 0; --layers) {
      add_dense(2 + below(5), one_in(2));
      if (has_float_part(3)) add_shortcut([&] { add_dense(size(), one_in(2)); });
      if (!has_float_part(6)) add_activation();
    }
    add_logits();
  }

  int classes_reached() const {
    std::set<int> classes;
    for (const Numbers& logits : sampled()) classes.insert(top_class(logits, Head::Logits).value);
    return classes.size();
  }

  std::string finish() {
    const int head = recipe_.logits == 1 ? -below(4) : 1 + below(9);
    if (head == 0) apply("Sigmoid");
    if (head == 1) apply("Softmax");
    if (head == 2) apply("LogSoftmax", {}, {{"axis", 1L}});
    if (head == 3)
      apply("ArgMax", {}, {{"axis", 1L}, {"select_last_index", std::int64_t{below(2)}}});
    if (head == 4) {
      apply("TopK", {onnx_.integers({1})});
      last_ = onnx_.next_output();
    }
    return onnx_.finish(
        {.name = last_, .type = head == 3 || head == 4 ? OnnxType::Int64 : OnnxType::Float});
  }

 private:
  int below(std::int64_t count) { return static_cast<int>(random_() % count); }
  bool one_in(int count) { return below(count) == 0; }
  bool has_float_part(int rarity) { return recipe_.float_parts && one_in(rarity); }
  float pick(const Numbers& choices) { return choices[below(choices.size())]; }
  Numbers picks(int count, const Numbers& choices) {
    Numbers picked(count);
    for (float& value : picked) value = pick(choices);
    return picked;
  }
  int size() const { return element_count(shape_); }
  std::int64_t channels() const { return shape_[1]; }

  void apply(const std::string& kind, std::vector<std::string> others = {},
             OnnxAttributes attributes = {}, const std::string& domain = "") {
    others.insert(others.begin(), last_);
    last_ = onnx_.node(kind, std::move(others), std::move(attributes), domain);
  }
  void apply(const std::string& kind, float operand) { apply(kind, {onnx_.scalar(operand)}); }
  std::string list(const Numbers& values) { return onnx_.constant({std::ssize(values)}, values); }
  std::string per_channel(const Numbers& values) {
    Shape shape(shape_.size() - 1, 1);
    shape[0] = channels();
    return onnx_.constant(shape, values);
  }

  std::vector<Numbers> sampled() const {
    const Graph graph = parse_onnx(onnx_.finish({last_}));
    std::vector<Numbers> values;
    values.reserve(samples_.size());
    for (const Numbers& sample : samples_) values.push_back(run(graph, sample).logits);
    return values;
  }

  // For each channel, a value that it takes, from the middle half of those seen.
  Numbers typical_values() {
    const std::vector<Numbers> values = sampled();
    const int cells = size() / channels();
    Numbers typical;
    for (int channel = 0; channel < channels(); ++channel) {
      Numbers seen;
      for (const Numbers& sample : values) {
        seen.insert(seen.end(), &sample[channel * cells], &sample[channel * cells] + cells);
      }
      std::sort(seen.begin(), seen.end());
      seen.erase(std::unique(seen.begin(), seen.end()), seen.end());
      typical.push_back(
          seen[seen.size() == 2 ? 1 : (seen.size() + 2) / 4 + below((seen.size() + 1) / 2)]);
    }
    return typical;
  }

  void reshape(Shape shape) {
    shape_ = shape;
    shape[0] = pick({-1, 0, 1});
    apply("Reshape", {onnx_.integers(shape)});
  }

  void flatten() {
    if (shape_.size() == 2) return;
    if (one_in(3)) apply("Transpose", {}, {{"perm", Sizes{0, 2, 3, 1}}});
    if (one_in(2)) return reshape({1, size()});
    shape_ = {1, size()};
    apply("Flatten");
  }

  void read_inputs() {
    if (recipe_.raw_inputs) {
      if (one_in(3)) apply("Div", recipe_.inexact_sums ? 3 : pick({4, -2}));
      if (one_in(3)) apply("Sub", pick({1, 0.5F}));
      return;
    }
    if (one_in(3)) apply("Div", pick({3, 255}));
    const Shape picture = shape_;
    const bool own_thresholds = !one_in(4);
    if (own_thresholds) reshape({1, size()});
    add_activation();
    if (own_thresholds) reshape(picture);
  }

  std::string weights(const Shape& shape, bool transposed = false) {
    const int rows = shape[0];
    const int columns = element_count(shape) / rows;
    const Numbers integers = one_in(4)   ? Numbers{-1, 0, 1}
                             : one_in(5) ? Numbers{-3, -2, -1, 1, 2, 3}
                                         : Numbers{-1, 1};
    const Numbers scales =
        picks(rows, recipe_.inexact_sums ? Numbers{0.37F, 0.1F, 1} : Numbers{1, 1, 1, 0.5F, 2});
    const bool latent = integers.size() == 2 && !recipe_.inexact_sums && one_in(4);
    Numbers values(rows * columns);
    for (int i = 0; i < values.size(); ++i) {
      const float scale = latent ? pick({0.3F, 0.7F}) : scales[i / columns];
      values[transposed ? i % columns * rows + i / columns : i] = scale * pick(integers);
    }
    if (has_float_part(2)) {
      for (float& value : values) value *= static_cast<float>(1 + below(100'000)) / 70'001;
    }
    const std::string name = onnx_.constant(transposed ? Shape{columns, rows} : shape, values);
    return latent ? onnx_.node("Sign", {name}) : name;
  }

  std::string biases(int count) { return list(picks(count, {0, 0, 1, -1, 0.5F, -0.3F, 0.7F})); }

  void add_dense(int rows, bool has_bias) {
    if (one_in(2)) {
      std::vector operands{weights({rows, size()})};
      if (has_bias) operands.push_back(biases(rows));
      apply("Gemm", operands, {{"transB", 1L}});
    } else {
      apply("MatMul", {weights({rows, size()}, true)});
      if (has_bias) apply("Add", {biases(rows)});
    }
    shape_ = {1, rows};
  }

  // Draws a window that fits, and moves on to the shape that it gives.
  OnnxAttributes draw_window(bool dilates) {
    Sizes kernel(2), strides(2), dilations(2), pads(4);
    for (const int axis : {0, 1}) {
      std::int64_t& length = shape_[axis + 2];
      kernel[axis] = length > 1 && !one_in(5) ? 2 : 1;
      strides[axis] = length > 2 && one_in(4) ? 2 : 1;
      dilations[axis] = dilates && length > 2 && one_in(5) ? 2 : 1;
      for (const int side : {0, 2}) {
        pads[axis + side] = kernel[axis] > 1 && length < 4 && one_in(3) ? 1 : 0;
      }
      length += pads[axis] + pads[axis + 2] - (kernel[axis] - 1) * dilations[axis] - 1;
      length = length / strides[axis] + 1;
    }
    return {
        {"kernel_shape", kernel}, {"strides", strides}, {"dilations", dilations}, {"pads", pads}};
  }

  void add_convolution_block() {
    if (one_in(6) && shape_[3] < 4) {
      apply("Pad", {onnx_.integers({0, 0, 0, 1, 0, 0, 0, 0}), onnx_.scalar(pick({0, 1, -1}))});
      ++shape_[3];
    }
    OnnxAttributes attributes = draw_window(true);
    const Sizes& kernel = std::get<Sizes>(attributes["kernel_shape"]);
    const std::int64_t groups = channels() == 2 && one_in(3) ? 2 : 1;
    const std::int64_t rows = groups == 2 ? 2 : 2 + below(2);
    std::vector operands{weights({rows, channels() / groups, kernel[0], kernel[1]})};
    if (one_in(3)) operands.push_back(biases(rows));
    attributes["group"] = groups;
    apply("Conv", operands, attributes);
    shape_[1] = rows;
    if (has_float_part(3)) {
      add_shortcut([&] {
        apply("Conv", {weights({rows, rows, 1, 2})}, {{"pads", Sizes{0, 1, 0, 0}}});
      });
    }
    if (has_float_part(3)) apply("AveragePool", {}, draw_window(false));
    const int pool = below(5);
    if (pool == 0) apply("MaxPool", {}, draw_window(false));
    add_activation();
    if (pool == 1) apply("MaxPool", {}, draw_window(false));
  }

  // Around a step and a layer that keeps the shape, or around the layer alone.
  template <typename AddLayer>
  void add_shortcut(AddLayer add_layer) {
    if (one_in(2)) add_batch_norm(typical_values(), {1, 0.7F, -1.3F, 0});
    std::string shortcut = last_;
    add_activation();
    if (one_in(2)) shortcut = last_;
    add_layer();
    if (one_in(2)) add_batch_norm(typical_values(), {1, 0.7F, -1.3F, 0});
    apply(one_in(4) ? "Sub" : "Add", {shortcut});
  }

  void add_batch_norm(const Numbers& means, const Numbers& scales) {
    apply("BatchNormalization",
          {list(picks(channels(), scales)), list(picks(channels(), {0, 0, 0, 0.1F, -0.2F})),
           list(means), list(picks(channels(), {1, 0.6F, 2.5F}))});
  }

  void add_activation() {
    Numbers centres = typical_values();
    if (recipe_.qonnx && one_in(7)) return add_multi_threshold(centres);
    if (one_in(3)) {
      for (float& centre : centres) centre -= pick({0, 0, 0x1p-10F});
      apply("Sub", {per_channel(centres)});
    } else {
      add_batch_norm(centres, {1, 1, 1, 0.5F, 1.7F, 2, 3, -1, -1, -0.8F, -2, 0});
    }
    add_step(below(recipe_.qonnx ? 11 : 9));
  }

  void add_multi_threshold(const Numbers& centres) {
    const int count = 1 + below(3);
    Numbers table;
    for (const float centre : centres) {
      for (int i = 0; i < count; ++i) table.push_back(centre + pick({0, 0, -1, 1, 2}));
    }
    apply("MultiThreshold", {onnx_.constant({channels(), count}, table)},
          {{"out_scale", pick({1, 2})}, {"out_bias", pick({0, -1, 0.25F})}}, kQonnx);
  }

  void add_step(int spelling) {
    const std::string x = last_;
    const float unit = recipe_.inexact_sums ? pick({1, 0.3F}) : pick({1, 1, 0.5F});
    const std::string zero = onnx_.scalar(0);
    if (spelling <= 2) {
      if (spelling == 1) apply("Clip", {onnx_.scalar(-1), onnx_.scalar(1)});
      apply("Sign");
      if (spelling == 1) return;
      apply("Add", 0.1F);
      apply("Sign");
    } else if (spelling <= 4) {
      apply(spelling == 3 ? "GreaterOrEqual" : "Less", 0);
      apply("Where", {onnx_.scalar(unit), onnx_.scalar(-unit)});
    } else if (spelling == 5) {
      apply("GreaterOrEqual", 0);
      apply("Cast", {}, {{"to", 1L}});
    } else if (spelling == 6) {
      apply("Sign");
      apply("Sub", {x});
      apply("Add", {x});
    } else if (spelling <= 8) {
      apply(spelling == 7 ? "Round" : "Floor");
      apply("Clip", {onnx_.scalar(-1), onnx_.scalar(pick({1, 2}))});
      apply("Mul", unit);
    } else if (spelling == 9) {
      apply("BipolarQuant", {onnx_.scalar(unit)}, {}, kQonnx);
    } else {
      apply("Quant", {onnx_.scalar(unit), zero, onnx_.scalar(2)},
            {{"signed", std::int64_t{below(2)}}, {"narrow", std::int64_t{below(2)}}}, kQonnx);
    }
  }

  void add_logits() {
    add_dense(recipe_.logits, one_in(3));
    const int ending = below(8);
    if (ending == 0) return add_activation();
    if (ending <= 2) return add_batch_norm(typical_values(), {1, 0.7F, 1.3F, -1, -0.4F});
    if (ending <= 5) apply("Sub", {list(typical_values())});
  }

  std::mt19937_64& random_;
  const NetworkRecipe& recipe_;
  Shape shape_;
  OnnxBuilder onnx_;
  std::string last_ = OnnxBuilder::kInput;
  std::array<Numbers, 16> samples_;
};

}  // namespace

std::string random_onnx(std::uint64_t seed, const NetworkRecipe& recipe) {
  std::mt19937_64 random(seed);
  for (int attempt = 0;; ++attempt) {
    NetworkDraw draw(random, recipe);
    const int wanted = attempt == 0 ? std::clamp(recipe.logits, 2, 3) : 2;
    if (draw.classes_reached() >= wanted || attempt == 4) return draw.finish();
  }
}

}  // namespace bnn::test
