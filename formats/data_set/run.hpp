// Answers a query for each image of a data set and each radius.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "formats/data_set/row.hpp"
#include "formats/spec/load_query.hpp"
#include "lib/search/solve.hpp"

namespace bnn {

struct Solved {
  LoadedQuery loaded;
  Answer answer;
};

// By radius. One that is missing has not been answered.
using ImageRows = std::vector<std::optional<ResultRow>>;

struct DataSetOptions {
  SolveOptions solving;
  std::optional<double> seconds;  // for each row
  RowStyle style = RowStyle::Csv;
  // Hears of each answer before its row is made, and may raise its evidence. From several threads.
  std::function<void(const LoadedQuery&, Answer&)> certify;
  // Hears of a new witness that is its image's at the least radius. From several threads.
  std::function<void(const Solved&)> on_witness;
  // Hears of an image's new answers and their rows, ascending in the radius. It comes last, and
  // from one thread at a time.
  std::function<void(std::size_t image, std::vector<Solved>, const std::vector<ResultRow>&)>
      on_rows;
};

class DataSetRun {
 public:
  // The images at these positions of the set, which must outlive the run.
  DataSetRun(const QuerySet& queries, std::vector<std::size_t> positions, DataSetOptions options);

  // Takes over the rows of an earlier run, but for those that a stop or a shorter time limit left
  // open. Refuses rows that answer anything else. `name` is their file's.
  void resume(const std::vector<ResultRow>& earlier, const std::string& name);
  // Solves the images side by side. After a stop, rows may be missing.
  void solve_all();

  const QuerySet& queries() const { return queries_; }
  // The query at the largest radius for some image.
  const LoadedQuery& sample() const { return sample_; }
  const std::vector<ImageRows>& images() const { return images_; }
  // The image's place in its data set.
  std::int64_t index_of(std::size_t image) const { return queries_.index_at(positions_[image]); }
  // The header and all rows so far.
  std::string rows_text() const;
  // The image's witness at the least radius. All but the first few have to be found again.
  std::optional<Solved> witness_of(std::size_t image) const;

 private:
  struct Timed {
    Solved solved;
    double seconds = 0;
  };
  using Answers = std::vector<std::optional<Timed>>;

  Timed solve_one(LoadedQuery loaded) const;
  void pass_on(std::size_t from, std::span<const std::size_t> radii, Answers& answers) const;
  // By radius, for those that have no row yet.
  Answers settle(std::size_t image) const;

  const QuerySet& queries_;
  std::vector<std::size_t> positions_;
  DataSetOptions options_;
  int side_by_side_;
  LoadedQuery sample_;
  std::vector<ImageRows> images_;
  std::map<std::size_t, Solved> witnesses_;
};

}  // namespace bnn
