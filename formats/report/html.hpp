// The parts of a page that needs no script and no other file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/stream/text.hpp"

namespace bnn {

std::string html_text(std::string_view text);

std::string html_table(const TextTable& table);
// A heading and a sentence above the content.
std::string html_section(std::string_view title, std::string_view caption,
                         std::string_view content);
std::string html_warning(std::string_view text);
std::string html_figure(std::string_view png, std::string_view caption);
// The section for `shown` such figures, out of `count` witnesses.
std::string html_witnesses(std::string_view figures, std::size_t shown, std::size_t count);
inline constexpr std::size_t kMostFigures = 12;
std::string html_page(std::string_view title, std::string_view body);

struct Curve {
  std::string name;
  std::vector<std::pair<double, double>> points;
  bool dashed = false;  // it shares the colour of the curve before it
};

struct ChartAxes {
  std::string x_title, y_title;
  bool logarithmic_x = false;
  double least_top = 1;  // the y axis reaches at least this
};

// An SVG line chart with its legend.
std::string html_chart(const std::vector<Curve>& curves, const ChartAxes& axes);

// The points alone, on two equal logarithmic axes, with the diagonal.
std::string html_scatter(const std::vector<Curve>& groups, const ChartAxes& axes);

struct Bar {
  std::string name;
  double height = 0;
};
std::string html_bars(const std::vector<Bar>& bars, const ChartAxes& axes);

}  // namespace bnn
