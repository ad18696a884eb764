// The parts of a page that needs no script and no other file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/bnnbench/scores.hpp"

namespace bnn {

std::string html_text(std::string_view text);
std::string html_table(const ScoreTable& table);
std::string html_figure(std::string_view png, std::string_view caption);
std::string html_page(std::string_view title, std::string_view body);

struct ChartAxes {
  std::string x_title, y_title;
  bool logarithmic_x = false;
  double least_top = 1;  // the y axis reaches at least this
};

// An SVG line chart with its legend.
std::string html_chart(const std::vector<Curve>& curves, const ChartAxes& axes);

}  // namespace bnn
