#include "formats/report/html.hpp"

#include <fmt/core.h>
#include <nettle/base64.h>

namespace bnn {

namespace {

constexpr const char* kPageStyle = R"(
:root { color-scheme: light dark; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }
h1, li, figcaption, p { overflow-wrap: anywhere; }
h2 { margin: 2rem 0 .3rem; }
p { margin: .3rem 0; }
.warning { border-left: 4px solid #d55e00; padding: .4rem .8rem; background: #d55e0022; }
.table { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .7rem; text-align: right; border-bottom: 1px solid #8885; }
th:first-child, td:first-child { text-align: left; }
td:not(:first-child) { white-space: nowrap; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .15rem 1rem; }
dt { opacity: .7; }
dd { margin: 0; overflow-wrap: anywhere; }
svg.chart { width: 100%; max-width: 45rem; }
svg text { fill: currentColor; font-size: 13px; }
.legend { list-style: none; padding: 0; margin: 0 0 1rem; display: flex; flex-wrap: wrap; gap: .2rem 1.5rem; }
.figures { display: grid; gap: 1rem; grid-template-columns: repeat(auto-fill, minmax(min(24rem, 100%), 1fr)); }
figure { margin: 0; }
img { width: 100%; }
)";

}  // namespace

std::string html_text(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    const bool special = std::string_view("&<>\"'").find(letter) != std::string_view::npos;
    escaped += special ? fmt::format("&#{};", static_cast<int>(letter)) : std::string(1, letter);
  }
  return escaped;
}

std::string html_table(const TextTable& table) {
  std::string html;
  for (const std::vector<std::string>& row : table) {
    const char* tag = html.empty() ? "th" : "td";
    html += "<tr>";
    for (const std::string& cell : row) html += fmt::format("<{0}>{1}</{0}>", tag, html_text(cell));
    html += "</tr>\n";
  }
  return "<div class=\"table\"><table>\n" + html + "</table></div>\n";
}

std::string html_section(std::string_view title, std::string_view caption,
                         std::string_view content) {
  return fmt::format("<h2>{}</h2>\n<p>{}</p>\n{}", html_text(title), html_text(caption), content);
}

std::string html_warning(std::string_view text) {
  return "<p class=\"warning\">" + html_text(text) + "</p>\n";
}

std::string html_figure(std::string_view png, std::string_view caption) {
  std::string base64(BASE64_ENCODE_RAW_LENGTH(png.size()), '\0');
  base64_encode_raw(base64.data(), png.size(), reinterpret_cast<const std::uint8_t*>(png.data()));
  return fmt::format(
      "<figure><img alt=\"A witness\" src=\"data:image/png;base64,{}\">"
      "<figcaption>{}</figcaption></figure>\n",
      base64, html_text(caption));
}

std::string html_witnesses(std::string_view figures, std::size_t shown, std::size_t count) {
  return html_section("Witnesses",
                      fmt::format("{} of {}, each replayed on the network.", shown, count),
                      fmt::format("<div class=\"figures\">\n{}</div>\n", figures));
}

std::string html_page(std::string_view title, std::string_view body) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{0}</title>
<style>{1}</style>
</head>
<body>
<h1>{0}</h1>
{2}</body>
</html>
)",
                     html_text(title), kPageStyle, body);
}

}  // namespace bnn
