#include "tools/bnnbench/provenance.hpp"

#include <fmt/core.h>

#include <utility>

namespace bnn {

Provenance::Provenance(const Row& instance, Format format, ByteSink& next)
    : next_(next), follows_header_(format == Format::Opb) {
  if (cell(instance, "comments").empty()) return;
  const char* mark = follows_header_ ? "*" : ending_of(format) == ".lp" ? "\\" : "c";
  comments_ = fmt::format(
      "{0} A question about a binarized neural network, written by bnnbench of bnn2cnf.\n"
      "{0} See Narodytska et al., Verifying Properties of Binarized Deep Neural Networks, AAAI "
      "2018.\n"
      "{0} Question: {1}. Encoding: {2}.\n",
      mark, cell(instance, "property"), cell(instance, "encoding"));
  if (!cell(instance, "recipe").empty())
    comments_ += fmt::format("{} Generated network: {} {}\n", mark, cell(instance, "recipe"),
                             cell(instance, "dials"));
}

void Provenance::write(std::string_view bytes) {
  const std::size_t line_end = follows_header_ ? bytes.find('\n') : 0;
  if (!comments_.empty() && line_end != std::string_view::npos) {
    const std::size_t before = follows_header_ ? line_end + 1 : 0;
    next_.write(std::string(bytes.substr(0, before)) + std::exchange(comments_, ""));
    bytes.remove_prefix(before);
  }
  next_.write(bytes);
}

}  // namespace bnn
