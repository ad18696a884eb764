#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "formats/report/html.hpp"

namespace bnn {

namespace {

// Okabe and Ito's colours, which colour-blind readers can tell apart.
constexpr std::array kCurveColours = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#888888"};
constexpr double kPlotLeft = 60, kPlotRight = 700, kPlotTop = 15, kPlotBottom = 330;
constexpr double kShortestTime = 0.001;
constexpr std::size_t kMostMarkers = 200;

struct ChartScale {
  std::vector<double> ticks;
  bool logarithmic = false;

  double fraction(double value) const {
    const double low = ticks.front(), high = ticks.back();
    return logarithmic ? std::log(std::max(value, low) / low) / std::log(high / low)
                       : (value - low) / (high - low);
  }
};

ChartScale linear_scale(double most) {
  double step = 1;
  for (int i = 0; most > 8 * step; ++i) step *= i % 3 == 1 ? 2.5 : 2;  // 1, 2, 5, 10, ...
  ChartScale scale{{0}};
  while (scale.ticks.back() < std::max(most, 1.0)) scale.ticks.push_back(scale.ticks.back() + step);
  return scale;
}

ChartScale logarithmic_scale(double least, double most) {
  ChartScale scale{{std::pow(10, std::floor(std::log10(std::max(least, kShortestTime))))}, true};
  do {
    scale.ticks.push_back(10 * scale.ticks.back());
  } while (scale.ticks.back() < most);
  return scale;
}

struct ChartFrame {
  ChartScale across, up;

  double x(double value) const { return std::lerp(kPlotLeft, kPlotRight, across.fraction(value)); }
  double y(double value) const { return std::lerp(kPlotBottom, kPlotTop, up.fraction(value)); }
};

ChartFrame frame_for(const std::vector<Curve>& curves, const ChartAxes& axes) {
  double least = 1, most = 0, top = axes.least_top;
  for (const Curve& curve : curves) {
    for (const auto& [x, y] : curve.points) {
      least = std::min(least, x);
      most = std::max(most, x);
      top = std::max(top, y - 1e-9);
    }
  }
  return {axes.logarithmic_x ? logarithmic_scale(least, most) : linear_scale(most),
          linear_scale(top)};
}

std::string chart_label(double x, double y, const char* anchor, const std::string& text) {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\">{}</text>\n", x, y, anchor,
                     html_text(text));
}

std::string chart_grid(const ChartFrame& frame, const ChartAxes& axes) {
  std::string lines, labels;
  for (const double tick : frame.across.ticks) {
    lines += fmt::format("M{:.1f} {}V{}", frame.x(tick), kPlotTop, kPlotBottom);
    labels += chart_label(frame.x(tick), kPlotBottom + 18, "middle", fmt::format("{:g}", tick));
  }
  for (const double tick : frame.up.ticks) {
    lines += fmt::format("M{} {:.1f}H{}", kPlotLeft, frame.y(tick), kPlotRight);
    labels += chart_label(kPlotLeft - 8, frame.y(tick) + 4, "end", fmt::format("{:g}", tick));
  }
  return fmt::format(
      "<path d=\"{}\" stroke=\"#8885\"/>\n{}{}<g transform=\"rotate(-90)\">{}</g>\n", lines, labels,
      chart_label((kPlotLeft + kPlotRight) / 2, kPlotBottom + 40, "middle", axes.x_title),
      chart_label(-(kPlotTop + kPlotBottom) / 2, 15, "middle", axes.y_title));
}

std::string legend_entry(const std::string& sample, const std::string& name) {
  return fmt::format("<li><svg width=\"28\" height=\"10\">{}</svg> {}</li>\n", sample,
                     html_text(name));
}

std::string chart_svg(const ChartAxes& axes, const std::string& drawing,
                      const std::string& legend = "") {
  return fmt::format(
      "<svg class=\"chart\" viewBox=\"0 0 725 380\" role=\"img\" aria-label=\"{} over "
      "{}\">\n{}</svg>\n{}",
      html_text(axes.y_title), html_text(axes.x_title), drawing,
      legend.empty() ? "" : "<ul class=\"legend\">\n" + legend + "</ul>\n");
}

}  // namespace

std::string html_scatter(const std::vector<Curve>& groups, const ChartAxes& axes) {
  double least = 1, most = 0;
  for (const Curve& group : groups) {
    for (const auto& [x, y] : group.points) {
      least = std::min({least, x, y});
      most = std::max({most, x, y});
    }
  }
  const ChartFrame frame{logarithmic_scale(least, most), logarithmic_scale(least, most)};
  std::string drawing = chart_grid(frame, axes), legend;
  drawing += fmt::format("<path d=\"M{} {}L{} {}\" stroke=\"#888\"/>\n", kPlotLeft, kPlotBottom,
                         kPlotRight, kPlotTop);
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const auto dot = [&](double x, double y) {
      return fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="4" fill="{}" fill-opacity=".7"/>)",
                         x, y, kCurveColours[i % kCurveColours.size()]);
    };
    for (const auto& [x, y] : groups[i].points) drawing += dot(frame.x(x), frame.y(y));
    legend += legend_entry(dot(14, 5), groups[i].name);
  }
  return chart_svg(axes, drawing, legend);
}

std::string html_bars(const std::vector<Bar>& bars, const ChartAxes& axes) {
  double top = axes.least_top;
  for (const Bar& bar : bars) top = std::max(top, bar.height);
  const ChartFrame frame{{}, linear_scale(top)};
  const double pitch = (kPlotRight - kPlotLeft) / static_cast<double>(bars.size());
  std::string drawing = chart_grid(frame, axes);
  double middle = kPlotLeft + pitch / 2;
  for (const Bar& bar : bars) {
    drawing +=
        fmt::format(R"svg(<path d="M{:.1f} {}V{:.1f}" stroke="{}" stroke-width="{:.1f}"/>)svg",
                    middle, kPlotBottom, frame.y(bar.height), kCurveColours[0], 0.8 * pitch);
    drawing +=
        chart_label(middle, frame.y(bar.height) - 4, "middle", fmt::format("{:g}", bar.height));
    drawing += chart_label(middle, kPlotBottom + 18, "middle", bar.name);
    middle += pitch;
  }
  return chart_svg(axes, drawing);
}

std::string html_chart(const std::vector<Curve>& curves, const ChartAxes& axes) {
  const ChartFrame frame = frame_for(curves, axes);
  std::string drawing = chart_grid(frame, axes), legend;
  std::size_t solid_curves = 0;
  for (const Curve& curve : curves) {
    if (!curve.dashed) ++solid_curves;
    const char* colour = kCurveColours[(solid_curves - 1) % kCurveColours.size()];
    const char* dashes = curve.dashed                          ? "6 4"
                         : solid_curves > kCurveColours.size() ? "2 3"
                                                               : "none";
    const std::string stroke = fmt::format(
        R"(fill="none" stroke="{}" stroke-width="2" stroke-dasharray="{}")", colour, dashes);
    std::string points;
    for (const auto& [x, y] : curve.points) {
      points += fmt::format("{:.1f},{:.1f} ", frame.x(x), frame.y(y));
      if (curve.points.size() > kMostMarkers) continue;
      drawing += fmt::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"2.5\" fill=\"{}\"/>\n",
                             frame.x(x), frame.y(y), colour);
    }
    drawing += fmt::format("<polyline points=\"{}\" {}/>\n", points, stroke);
    legend += legend_entry(fmt::format("<path d=\"M0 5H26\" {}/>", stroke), curve.name);
  }
  return chart_svg(axes, drawing, legend);
}

}  // namespace bnn
