#include "tests/support/brute_force.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "tests/support/every_point.hpp"

#include "lib/base/error.hpp"
#include "lib/graph/program.hpp"

namespace bnn::test {
namespace {

// Everything below is written from the properties' definitions, apart from the product's code.
std::set<int> classes_at(const Query& query, const Model& model, const Point& point,
                         double margin = 0) {
  std::vector<float> logits = logits_at(model, point);
  if (logits.size() == 1) logits.insert(logits.begin(), 0);
  std::vector<float> sorted = logits;
  std::sort(sorted.rbegin(), sorted.rend());
  std::set<int> top;
  if (double{sorted[0]} - sorted[1] < margin) return top;
  for (int index = 0; index < logits.size(); ++index) {
    if (logits[index] == sorted[0]) top.insert(index);
  }
  if (query.ties == Ties::Violate) return top;
  return {model.graph.head == Head::LastTopClass ? *top.rbegin() : *top.begin()};
}

bool leaves(const Query& query, const std::set<int>& classes, int from) {
  return std::any_of(classes.begin(), classes.end(), [&](int reached) {
    return reached != from && (!query.target || reached == query.target->value);
  });
}

class Oracle {
 public:
  explicit Oracle(const Query& query)
      : query_(query), range_(query.model->domain.ranges[0]), model_(*query.model) {}

  Truth answer() {
    flip_from(0);
    return truth_;
  }

 private:
  void flip_from(std::size_t first) {
    visit_region();
    if (flips_.size() == query_.limits.weight_flips) return;
    const Graph graph = model_.graph;
    const std::vector<std::pair<int, int>> weights =
        flippable_weights(*query_.model->graph.program);
    for (std::size_t weight = first; weight < weights.size(); ++weight) {
      const auto program = std::make_shared<Program>(*graph.program);
      TensorId& tensor = program->instructions[weights[weight].first].operands[1].tensor;
      program->tensors.push_back(Tensor(program->tensors[tensor]));
      tensor = static_cast<TensorId>(program->tensors.size()) - 1;
      program->tensors.back().values[weights[weight].second] *= -1;
      model_.graph.program = program;
      flips_.push_back(static_cast<InputValue>(weight));
      flip_from(weight + 1);
      flips_.pop_back();
    }
  }

  bool keeps_limits(const Point& from, const Point& to) const {
    const Limits& limits = query_.limits;
    for (const OneHotGroup& group : limits.groups) {
      for (const Point* point : {&from, &to}) {
        if ((*point)[group.inputs[0]] + (*point)[group.inputs[1]] != 1) return false;
      }
    }
    for (int i = 0; i < to.size(); ++i) {
      if (!limits.radii.empty() && std::abs(to[i] - from[i]) > limits.radii[i]) return false;
      if (!limits.orders.empty()) {
        const int sign = limits.orders[i].sign;
        const bool is_fixed = sign == 0 || query_.budget == 0;
        if (is_fixed && !query_.images.empty() && to[i] != query_.images[0][i]) return false;
        if (to[i] != from[i] && (to[i] - from[i]) * sign <= 0) return false;
      }
      for (int j = 0; limits.patch && j < to.size(); ++j) {
        const Patch& patch = *limits.patch;
        const bool are_apart = patch.rows[i] - patch.rows[j] >= patch.height ||
                               patch.columns[i] - patch.columns[j] >= patch.width;
        if (are_apart && to[i] != from[i] && to[j] != from[j]) return false;
      }
    }
    return true;
  }

  bool outputs_move(const std::vector<Point>& seen) const {
    const Point& start = query_.property == Property::Robustness ? query_.images[0] : seen.front();
    const std::vector<float> first = logits_at(model_, start),
                             second = logits_at(query_.other ? *query_.other : model_, seen.back());
    for (std::size_t i = 0; i < first.size(); ++i) {
      const double fall = double{first[i]} - second[i];
      if ((query_.traits().ordered ? fall : std::abs(fall)) > query_.tolerance.value_or(0))
        return true;
    }
    return false;
  }

  void visit_region() {
    classes_.clear();
    const int inputs = query_.model->graph.input_count;
    const std::int64_t width = range_.high - range_.low;
    if (query_.property == Property::Universal) {
      for (const Point& move : every_point(integer_domain(inputs, {-width, width})))
        visit(Point(inputs), move);
      return;
    }
    const std::vector<Point> points = every_point(query_.model->domain);
    for (const Point& point : points) {
      if (query_.traits().pairs) {
        for (const Point& second : points) visit(point, second);
      } else {
        visit(query_.images.empty() ? point : query_.images[0], point);
      }
    }
  }

  const std::set<int>& classes(const Point& point) {
    const auto [entry, is_new] = classes_.try_emplace(point);
    if (is_new) entry->second = classes_at(query_, model_, point);
    return entry->second;
  }

  std::vector<Point> seen_points(const Point& from, const Point& to) const {
    if (query_.traits().pairs) return {from, to};
    if (query_.property != Property::Universal) return {to};
    std::vector<Point> moved = query_.images;
    for (Point& image : moved) {
      for (int i = 0; i < to.size(); ++i) image[i] = range_.nearest(image[i] + to[i]);
    }
    return moved;
  }

  bool is_witness(const std::vector<Point>& seen) {
    if (query_.tolerance || (query_.traits().ordered && model_.graph.logit_count == 1))
      return outputs_move(seen);
    if (query_.traits().ordered) return *classes(seen[1]).begin() < *classes(seen[0]).begin();
    if (query_.property == Property::Inversion) return leaves(query_, classes(seen[0]), -1);
    if (!query_.labels.empty()) {
      int fooled = 0;
      for (int i = 0; i < seen.size(); ++i) {
        fooled += leaves(query_, classes(seen[i]), query_.labels[i].value) ? 1 : 0;
      }
      return fooled >= std::max(query_.images_to_fool, 1);
    }
    const auto first = classes_at(query_, *query_.model, seen[0], query_.margin);
    const auto second =
        query_.other ? classes_at(query_, *query_.other, seen[0]) : classes(seen[1]);
    return std::any_of(first.begin(), first.end(),
                       [&](int top) { return leaves(query_, second, top); });
  }

  // Which thresholds each input has reached, or its value where a sum reads it.
  void add_pattern(const Network& network, const Point& point, Point& pattern) const {
    std::vector<const Layer*> layers{&network.head};
    for (const Layer& layer : network.layers) layers.push_back(&layer);
    for (const Layer* layer : layers) {
      for (const Neuron& neuron : layer->neurons) {
        for (const Unit unit : layer->patch(neuron.patch)) {
          if (unit == kPadding || unit >= point.size()) continue;
          if (layer->kind != Layer::Kind::Threshold) {
            pattern.push_back(raw_reading_[unit]);
            pattern.push_back(point[unit]);
            continue;
          }
          for (const Step& step : layer->activations[neuron.activation].steps) {
            pattern.push_back(point[unit] >= step.from ? 1 : 0);
          }
        }
      }
    }
  }

  void visit(const Point& from, const Point& to) {
    const std::int64_t cost = cost_between(query_.norm, from, to);
    if (query_.budget && cost > *query_.budget) return;
    for (int i = 0; i < query_.mask.size(); ++i) {
      if (!query_.mask[i] && from[i] != to[i]) return;
    }
    if (!keeps_limits(from, to)) return;
    ++truth_.region;
    for (const Point& point : query_.excluded) {
      if (cost_between(query_.norm, point, to) <= query_.exclusion_cost) return;
    }
    const std::vector<Point> seen = seen_points(from, to);
    if (!is_witness(seen)) return;
    ++truth_.witnesses;
    if (has_distance(query_)) truth_.optimum = std::min(truth_.optimum.value_or(cost), cost);
    // A perturbation that a sum reads counts as it is, before any clipping.

    Point pattern = flips_;
    for (const Point& point : seen) {
      raw_reading_ = query_.traits().perturbs ? to : point;
      add_pattern(query_.model->network, point, pattern);
      if (!query_.limits.groups.empty()) pattern.push_back(point[0]);
    }
    if (query_.other) add_pattern(query_.other->network, to, pattern);
    if (patterns_.insert(std::move(pattern)).second) ++truth_.patterns;
  }

  const Query& query_;
  Interval range_;
  Model model_;  // its graph has the flipped weights
  Point flips_;
  Truth truth_;
  std::map<Point, std::set<int>> classes_;
  std::set<Point> patterns_;
  Point raw_reading_;
};

}  // namespace

std::vector<std::pair<int, int>> flippable_weights(const Program& program) {
  std::vector<std::pair<int, int>> all;
  for (int index = 0; index < program.instructions.size(); ++index) {
    const auto* sum = std::get_if<SumInstruction>(&program.instructions[index].action);
    if (sum == nullptr || sum->is_pool) continue;
    const std::vector<float>& weights =
        program.tensors[program.instructions[index].operands[1].tensor].values;
    std::map<int, std::set<float>> sizes;
    std::vector<std::pair<int, int>> own;
    for (int place = 0; place < weights.size(); ++place) {
      if (weights[place] == 0) continue;
      sizes[place / sum->patches.fan_in].insert(std::abs(weights[place]));
      own.emplace_back(index, place);
    }
    if (std::ranges::all_of(sizes, [](const auto& row) { return row.second.size() == 1; }))
      all.insert(all.end(), own.begin(), own.end());
  }
  return all;
}

std::vector<float> logits_at(const Model& model, const Point& point) {
  return run(model.graph, model.domain.to_floats(point)).logits;
}

Truth brute_force(const Query& query) { return Oracle(query).answer(); }

}  // namespace bnn::test
