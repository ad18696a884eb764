// The figure is rows of captioned panels. A change of one grey level cannot be seen in the witness
// itself, so the difference panel paints every change in a strong colour over a pale original.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "formats/report/canvas.hpp"
#include "formats/report/report.hpp"
#include "formats/report/witness_files.hpp"
#include "formats/report/witness_table.hpp"
#include "formats/report/wording.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"

namespace bnn {
namespace {

constexpr int kPanelSide = 336;
constexpr int kMargin = 16;
constexpr int kMostFigureRows = 3;
constexpr Colour kRaised = {215, 25, 28};
constexpr Colour kLowered = {20, 90, 210};
constexpr Colour kWhite = {255, 255, 255};
constexpr Colour kFrame = {150, 150, 150};

using Values = std::vector<double>;

// A row of the figure. Without `before`, it is the witness alone.
struct Scene {
  Values before, after;
  std::string before_caption, after_caption;
};

Values plain_values(const InputDomain& domain, const Point& point) {
  Values values;
  for (const InputValue value : point) values.push_back(plain_value(domain, values.size(), value));
  return values;
}

Values middle_of_bounds(const InputDomain& domain) {
  Values values;
  for (const Interval range : domain.ranges) {
    const int input = values.size();
    values.push_back(
        (plain_value(domain, input, range.low) + plain_value(domain, input, range.high)) / 2);
  }
  return values;
}

// A name takes the place of the word, since captions have little room.
std::string with_class(const Query& query, std::string_view title, ClassIndex index,
                       std::string_view word = "class ") {
  return fmt::format("{}: {}{}", title, query.class_names.empty() ? word : "",
                     class_text(query, index));
}

std::vector<Scene> universal_scenes(const Query& query, const Answer& answer) {
  const InputDomain& domain = query.model->domain;
  std::vector<Scene> fooled, kept;
  for (std::size_t image = 0; image < query.images.size(); ++image) {
    const ClassIndex reached = answer.replay.classes[image];
    const bool is_fooled = query.target ? reached == query.target : reached != query.labels[image];
    std::vector<Scene>& scenes = is_fooled ? fooled : kept;
    if (scenes.size() == kMostFigureRows) continue;
    const Point& original = query.images[image];
    scenes.push_back(
        {plain_values(domain, original),
         plain_values(domain, perturbed(domain, original, answer.witness->points.front())),
         fmt::format("image {}: label {}", image, query.labels[image].value),
         with_class(query, "perturbed", reached)});
  }
  return fooled.empty() ? kept : fooled;
}

Scene single_scene(const Query& query, const Answer& answer) {
  const InputDomain& domain = query.model->domain;
  const std::vector<Point>& points = answer.witness->points;
  const std::vector<ClassIndex>& classes = answer.replay.classes;
  Scene scene{plain_values(domain, answer.replay.before), plain_values(domain, points.back()),
              "original", with_class(query, "witness", classes.back())};
  if (points.size() == 2) {
    scene.before = plain_values(domain, points.front());
    scene.before_caption = with_class(query, "first input", classes.front());
    scene.after_caption = with_class(query, "second input", classes.back());
  } else if (!query.labels.empty()) {
    scene.before_caption = with_class(query, "original", classes.front(), "label ");
  } else if (query.other) {
    scene.after_caption =
        fmt::format("witness: classes {} and {}", classes.front().value, classes.back().value);
  } else if (query.traits().asserted) {
    scene.before = middle_of_bounds(domain);
    scene.before_caption = "middle of the input bounds";
  }
  return scene;
}

// Inputs that are no grey or colour picture are wrapped into rows of cells.
Layout drawn_layout(const Query& query) {
  const Layout layout = layout_of(query.model->graph.input_shape);
  if (layout.height > 1 && (layout.channels == 1 || layout.channels == 3)) return layout;
  const int width = static_cast<int>(std::ceil(std::sqrt(layout.size())));
  return {(layout.size() + width - 1) / width, width};
}

Colour blend(Colour from, Colour to, double share) {
  Colour mixed;
  for (int part = 0; part < 3; ++part) {
    mixed[part] = static_cast<std::uint8_t>(std::lround(std::lerp(from[part], to[part], share)));
  }
  return mixed;
}

std::vector<std::string> wrapped(std::string_view text, int width) {
  std::vector<std::string> lines;
  for (const std::string_view word : split(text, ' ')) {
    const std::string longer = lines.empty() ? "" : fmt::format("{} {}", lines.back(), word);
    if (lines.empty() || Canvas::text_width(longer) > width) {
      lines.emplace_back(word);
    } else {
      lines.back() = longer;
    }
  }
  return lines;
}

std::string cut_to(std::string text, int width) {
  text.resize(std::min<std::size_t>(text.size(), width));
  while (Canvas::text_width(text) > width) text.pop_back();
  return text;
}

class Figure {
 public:
  Figure(const Query& query, std::vector<Scene> scenes)
      : scenes_(std::move(scenes)),
        layout_(drawn_layout(query)),
        cell_(std::max(1, kPanelSide / std::max(layout_.height, layout_.width))),
        pitch_(std::max(kPanelSide, cell_ * layout_.width) + kMargin) {
    const InputDomain& domain = query.model->domain;
    if (domain.kind == InputDomain::Kind::Integers) {
      for (const Interval range : domain.ranges) widen({1.0 * range.low, 1.0 * range.high});
    }
    for (const Scene& scene : scenes_) {
      widen(scene.before);
      widen(scene.after);
      for (std::size_t input = 0; input < scene.before.size(); ++input) {
        const double change = scene.after[input] - scene.before[input];
        rise_ = std::max(rise_, change);
        fall_ = std::max(fall_, -change);
      }
    }
  }

  std::string png(const std::string& footer) const {
    const bool compares = !scenes_.front().before.empty();
    const int width = kMargin + (compares ? 3 : 1) * pitch_;
    const int row_height = Canvas::kLineHeight + cell_ * layout_.height + kMargin;
    const std::vector<std::string> lines = wrapped(footer, width - 2 * kMargin);
    const int text_height = (std::ssize(lines) + (compares ? 1 : 0)) * Canvas::kLineHeight;
    Canvas canvas(width, kMargin + std::ssize(scenes_) * row_height + text_height + kMargin / 2);
    int top = kMargin;
    for (const Scene& scene : scenes_) {
      draw_scene(canvas, scene, top);
      top += row_height;
    }
    if (compares) {
      draw_key(canvas, top);
      top += Canvas::kLineHeight;
    }
    for (const std::string& line : lines) {
      canvas.print(kMargin, top, line);
      top += Canvas::kLineHeight;
    }
    return png_bytes(canvas.picture());
  }

 private:
  void widen(const Values& values) {
    for (const double value : values) {
      black_ = std::min(black_, value);
      white_ = std::max(white_, value);
    }
  }

  Colour shade(const Values& values, int row, int column) const {
    Colour colour;
    for (int part = 0; part < 3; ++part) {
      const double value = values[layout_.input_at(row, column, part % layout_.channels)];
      const double share = white_ > black_ ? (value - black_) / (white_ - black_) : 0.5;
      colour[part] = static_cast<std::uint8_t>(std::lround(255 * share));
    }
    return colour;
  }

  // A colour pixel shows its channel with the largest change.
  Colour change_shade(const Scene& scene, int row, int column) const {
    double change = 0;
    for (int channel = 0; channel < layout_.channels; ++channel) {
      const int input = layout_.input_at(row, column, channel);
      const double step = scene.after[input] - scene.before[input];
      if (std::abs(step) > std::abs(change)) change = step;
    }
    if (change != 0) {
      const double strength = 0.5 + 0.5 * std::abs(change) / std::max(rise_, fall_);
      return blend(kWhite, change > 0 ? kRaised : kLowered, strength);
    }
    const Colour original = shade(scene.before, row, column);
    return blend(kWhite, kFrame, (original[0] + original[1] + original[2]) / (3 * 255 * 2.5));
  }

  template <typename Shade>
  void draw_panel(Canvas& canvas, int position, int top, const std::string& caption,
                  Shade colour_at) const {
    const int left = kMargin + position * pitch_;
    canvas.print(left, top, cut_to(caption, pitch_ - kMargin / 2));
    top += Canvas::kLineHeight;
    canvas.fill(left - 1, top - 1, cell_ * layout_.width + 2, cell_ * layout_.height + 2, kFrame);
    const int side = cell_ > 24 ? cell_ - 1 : cell_;  // large cells get grid lines
    for (int row = 0; row < layout_.height; ++row) {
      for (int column = 0; column < layout_.width; ++column) {
        if (layout_.input_at(row, column, 0) >= std::ssize(scenes_.front().after)) return;
        canvas.fill(left + column * cell_, top + row * cell_, side, side, colour_at(row, column));
      }
    }
  }

  void draw_scene(Canvas& canvas, const Scene& scene, int top) const {
    const bool compares = !scene.before.empty();
    draw_panel(canvas, compares ? 1 : 0, top, scene.after_caption,
               [&](int row, int column) { return shade(scene.after, row, column); });
    if (!compares) return;
    draw_panel(canvas, 0, top, scene.before_caption,
               [&](int row, int column) { return shade(scene.before, row, column); });
    draw_panel(canvas, 2, top, "difference",
               [&](int row, int column) { return change_shade(scene, row, column); });
  }

  void draw_key(Canvas& canvas, int top) const {
    int left = kMargin;
    const auto entry = [&](Colour colour, std::string_view verb, double most) {
      if (most == 0) return;
      const std::string text = fmt::format("{} by up to {:.4g}", verb, most);
      canvas.fill(left, top, kMargin, kMargin, colour);
      canvas.print(left + kMargin * 3 / 2, top, text);
      left += Canvas::text_width(text) + 3 * kMargin;
    };
    entry(kRaised, "raised", rise_);
    entry(kLowered, "lowered", fall_);
    if (left == kMargin) canvas.print(left, top, "nothing changed");
  }

  std::vector<Scene> scenes_;
  Layout layout_;
  int cell_, pitch_;
  double black_ = HUGE_VAL, white_ = -HUGE_VAL;
  double rise_ = 0, fall_ = 0;
};

// Rows that change have the colour of their direction. Of a long table, only those are drawn.
std::string table_png(TextTable table, const std::string& footer) {
  constexpr std::size_t kMostRows = 60;
  const auto change_in = [](const std::vector<std::string>& row) {
    return row.size() == 4 ? row[3] : "";
  };
  if (table.size() > kMostRows && table.front().size() == 4)
    std::erase_if(table, [&](const auto& row) { return change_in(row).empty(); });
  if (table.size() > kMostRows) {
    table.resize(kMostRows);
    table.back().assign(table.front().size(), "...");
  }
  std::vector<int> ends;
  for (std::size_t column = 0; column < table.front().size(); ++column) {
    int width = 0;
    for (auto& row : table)
      width = std::max(width, Canvas::text_width(row[column] = cut_to(row[column], kPanelSide)));
    ends.push_back((ends.empty() ? kMargin : ends.back() + 3 * kMargin) + width);
  }
  const int width = std::max(ends.back(), 2 * kPanelSide) + kMargin;
  const std::vector<std::string> lines = wrapped(footer, width - 2 * kMargin);
  Canvas canvas(width, static_cast<int>(table.size() + lines.size()) * Canvas::kLineHeight +
                           2 * kMargin + kMargin / 2);
  int top = kMargin;
  for (const std::vector<std::string>& row : table) {
    const std::string change = change_in(row);
    const Colour colour = &row == &table.front()    ? kFrame
                          : change.starts_with('+') ? kRaised
                          : change.starts_with('-') ? kLowered
                                                    : kWhite;
    canvas.fill(kMargin / 2, top - 4, ends.back(), Canvas::kLineHeight - 1,
                blend(kWhite, colour, 0.25));
    for (std::size_t column = 0; column < row.size(); ++column)
      canvas.print(column == 0 ? kMargin : ends[column] - Canvas::text_width(row[column]), top,
                   row[column]);
    top += Canvas::kLineHeight;
  }
  for (const std::string& line : lines)
    canvas.print(kMargin, std::exchange(top, top + Canvas::kLineHeight) + kMargin, line);
  return png_bytes(canvas.picture());
}

}  // namespace

std::string figure_png(const Query& query, const Answer& answer) {
  const Replay& replay = answer.replay;
  invariant(answer.witness && !replay.classes.empty());
  std::string footer = claim_text(query, answer);
  if (!replay.before.empty() && query.model->domain.kind == InputDomain::Kind::Integers) {
    footer = norms_text(replay.before, replay.after);
  }
  for (const std::string& flip : flip_texts(query, *answer.witness))
    footer += (footer.ends_with('.') ? " Flipped: " : ". Flipped: ") + flip + ".";
  if (!query.feature_names.empty()) {
    if (!query.is_about_outputs())
      footer += fmt::format(" Class {} -> {}.", class_text(query, replay.classes.front()),
                            class_text(query, replay.classes.back()));
    return table_png(feature_table(query, *answer.witness, replay), footer);
  }
  if (!query.traits().perturbs) {
    Scene scene = single_scene(query, answer);
    if (query.is_about_outputs()) {
      scene.before_caption = "before";
      scene.after_caption = "after";
      footer += ". Output " + outputs_text(replay);
    }
    return Figure(query, {std::move(scene)}).png(footer);
  }
  return Figure(query, universal_scenes(query, answer))
      .png(fmt::format("One perturbation fools {} of {} images. {}", replay.fooled_images,
                       query.images.size(), footer));
}

}  // namespace bnn
