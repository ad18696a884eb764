#include "tools/common/certificates.hpp"

#include <chrono>

#include "formats/report/report.hpp"
#include "tools/common/progress.hpp"
#include "tools/common/solve_options.hpp"

namespace bnn {
namespace {

// In a data set, an image's proof may take so many times the time limit.
constexpr double kProofPatience = 10;

RefutationOptions read_refutation_options(const Arguments& arguments, const SolveOptions& options) {
  const ProofOptions proving{
      .encoding = options.encoding,
      .style = arguments.has("text-proof") ? LratStyle::Text : LratStyle::Binary,
      .most_megabytes =
          arguments.integer("max-proof-mb", 1, 1'000'000'000).value_or(kDefaultProofMegabytes),
      .threads = options.threads,
      .persistent = options.engine == Engine::Sat};
  return {.proving = proving, .trusts_compiler = arguments.has("trust-compiler")};
}

std::string without_certificate(const Answer& answer, const std::runtime_error& error) {
  return fmt::format("the verdict is {}, but it has no certificate: {}", name_of(answer.verdict),
                     error.what());
}

}  // namespace

OptionGroup certificate_options() {
  return {
      "Proofs",
      {{"proof", "FILE", "write an LRAT refutation of the CNF that bnn2cnf gives for the query"},
       {"text-proof", "", "write it as text instead of binary"},
       {"archive", "FILE",
        "pack the verdict, or a data set's, with the evidence, for bnnproof check"},
       {"trust-compiler", "", "let the archive's proof start at the CNF instead of the network"},
       {"max-proof-mb", "N",
        fmt::format("refuse a proof of more megabytes ({})", kDefaultProofMegabytes)}}};
}

void check_certificate_options(const Arguments& arguments, const Query& query) {
  for (const char* option : {"proof", "archive"}) {
    arguments.refuse(option, query.count != Count::No,
                     "a proof shows a verdict, not a count; drop this option or --count");
    arguments.refuse(option, arguments.text(option) == "-", "the answer goes there; name a file");
  }
  arguments.refuse("trust-compiler", !arguments.has("archive"),
                   "it has no effect without --archive");
  arguments.refuse("text-proof", !arguments.has("proof"), "it has no effect without --proof");
  arguments.refuse("max-proof-mb", !arguments.has("proof") && !arguments.has("archive"),
                   "it has no effect without --proof or --archive");
}

CertificatePaths certificate_paths(const Arguments& arguments) {
  return {arguments.path("proof"), arguments.path("archive")};
}

void certify(const Arguments& arguments, const LoadedQuery& loaded, Answer& answer,
             const SolveOptions& options) {
  ProgressBar bar("proving");
  const Control control = bar.follow();
  try {
    const std::string remark = write_certificates(loaded, answer, certificate_paths(arguments),
                                                  read_refutation_options(arguments, options));
    bar.clear();
    if (!remark.empty()) fmt::print(stderr, "{}\n", remark);
  } catch (const std::runtime_error& error) {
    fail("{}", without_certificate(answer, error));
  }
}

DataSetArchive::DataSetArchive(const Arguments& arguments, const SolveOptions& options)
    : path_(arguments.path("archive")),
      options_(read_refutation_options(arguments, options)),
      seconds_(read_time_limit(arguments)) {
  options_.proving.threads = 1;
  if (seconds_) *seconds_ *= kProofPatience;
}

void DataSetArchive::open(const LoadedQuery& any) {
  if (path_.empty()) return;
  file_.emplace(path_);
  writer_.emplace(any, true);
}

void DataSetArchive::add(const LoadedQuery& loaded, Answer& answer) {
  if (!writer_) return;
  const Control control({.seconds = seconds_, .on_progress = [](double /*fraction*/) {}});
  std::string remark;
  try {
    remark = writer_->add(loaded, answer, options_);
  } catch (const std::runtime_error& error) {
    remark = without_certificate(answer, error);
  }
  if (!remark.empty()) fmt::print(stderr, "image {}: {}\n", loaded.indices.front(), remark);
}

void DataSetArchive::finish() {
  if (!writer_ || !file_) return;
  if (writer_->is_empty())
    fail("{}: no image was answered, so there is no archive", path_.string());
  const std::string claim = writer_->finish(*file_);
  file_->commit();
  fmt::print(stderr, "checked and packed: {}\n", claim);
}

}  // namespace bnn
