// bnnsolve's --proof and --archive.
#pragma once

#include "formats/archive/pack.hpp"
#include "lib/search/solve.hpp"
#include "tools/common/program.hpp"

namespace bnn {

OptionGroup certificate_options();
// Refuses those that would have no effect, or that the query cannot have.
void check_certificate_options(const Arguments& arguments, const Query& query);

CertificatePaths certificate_paths(const Arguments& arguments);

// Writes the files that were asked for. An archive's proof is checked, which becomes the answer's
// evidence.
void certify(const Arguments& arguments, const LoadedQuery& loaded, Answer& answer,
             const SolveOptions& options);

// --archive for a data set. Without that option it does nothing.
class DataSetArchive {
 public:
  DataSetArchive(const Arguments& arguments, const SolveOptions& options);

  void open(const LoadedQuery& any);
  // From any thread. An answer that cannot be certified is named on standard error, and stays out
  // of the claim.
  void add(const LoadedQuery& loaded, Answer& answer);
  void finish();

 private:
  std::filesystem::path path_;
  RefutationOptions options_;
  std::optional<double> seconds_;
  std::optional<OutputFile> file_;
  std::optional<ArchiveWriter> writer_;
};

}  // namespace bnn
