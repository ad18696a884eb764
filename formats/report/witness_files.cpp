#include "formats/report/witness_files.hpp"

#include <list>

#include "formats/image/write_image.hpp"
#include "formats/report/wording.hpp"
#include "formats/stream/csv.hpp"
#include "formats/stream/input.hpp"
#include "formats/stream/output.hpp"
#include "lib/base/error.hpp"

namespace bnn {
namespace {

[[noreturn]] void refuse_png(const std::filesystem::path& path, std::string_view reason) {
  fail(
      "{}: PNG cannot hold this witness exactly, as {}; name a .npy file, and use --figure for a "
      "picture",
      path.string(), reason);
}

std::string witness_png(const Query& query, const Witness& witness,
                        const std::filesystem::path& path) {
  const Layout layout = layout_of(query.model->graph.input_shape);
  if (!fits_picture(layout, witness.points)) refuse_png(path, "it has values outside 0..255");
  return png_bytes(to_picture(layout, witness.points));
}

// A row for each point, below the features' names if there are any.
std::string witness_csv(const Query& query, const Witness& witness) {
  std::string text = query.feature_names.empty() ? "" : csv_line(query.feature_names);
  for (const Point& point : witness.points) {
    std::vector<std::string> cells;
    for (const InputValue value : point)
      cells.push_back(value_text(query.model->domain, static_cast<int>(cells.size()), value));
    text += csv_line(cells);
  }
  return text;
}

}  // namespace

std::string witness_npy(const Query& query, const Witness& witness) {
  return points_npy(query.model->domain, query.model->graph.input_shape, witness.points);
}

void check_witness_paths(const Query& query, const WitnessPaths& paths) {
  if (!paths.figure.empty() && format_ending(paths.figure) != ".png") {
    fail("{}: a figure is a PNG; end its name with .png", paths.figure.string());
  }
  if (paths.witness.empty() || format_ending(paths.witness) == ".npy" ||
      format_ending(paths.witness) == ".csv")
    return;
  if (format_ending(paths.witness) != ".png") {
    fail("{}: the ending picks a witness's format; use .png, .npy or .csv", paths.witness.string());
  }
  if (query.traits().perturbs) refuse_png(paths.witness, "a perturbation has signs");
  if (query.model->domain.kind != InputDomain::Kind::Integers) {
    refuse_png(paths.witness, "the inputs are real numbers");
  }
  const int channels = layout_of(query.model->graph.input_shape).channels;
  if (channels != 1 && channels != 3) {
    refuse_png(paths.witness, fmt::format("the input has {} channels", channels));
  }
}

void write_witness_files(const Query& query, const Answer& answer, const WitnessPaths& paths) {
  if (!answer.witness) return;
  check_witness_paths(query, paths);
  std::list<OutputFile> files;
  if (!paths.witness.empty()) {
    files.emplace_back(paths.witness)
        .write(format_ending(paths.witness) == ".npy" ? witness_npy(query, *answer.witness)
               : format_ending(paths.witness) == ".csv"
                   ? witness_csv(query, *answer.witness)
                   : witness_png(query, *answer.witness, paths.witness));
  }
  if (!paths.figure.empty()) files.emplace_back(paths.figure).write(figure_png(query, answer));
  for (OutputFile& file : files) file.finish();
  for (OutputFile& file : files) file.commit();
}

}  // namespace bnn
