#include "tools/bnnsolve/certificates.hpp"

#include <chrono>

#include "formats/report/report.hpp"
#include "tools/common/progress.hpp"

namespace bnn {

OptionGroup certificate_options() {
  return {
      "Proofs",
      {{"proof", "FILE", "write an LRAT refutation of the CNF that bnn2cnf gives for the query"},
       {"text-proof", "", "write it as text instead of binary"},
       {"archive", "FILE", "pack the verdict with its evidence, for bnnproof check"},
       {"max-proof-mb", "N",
        fmt::format("refuse a proof estimated at more megabytes ({})", kDefaultProofMegabytes)}}};
}

CertificatePaths certificate_paths(const Arguments& arguments) {
  return {arguments.path("proof"), arguments.path("archive")};
}

void certify(const Arguments& arguments, const LoadedQuery& loaded, Answer& answer,
             const SolveOptions& options) {
  ProgressBar bar("proving");
  const Control control = bar.follow();
  const ProofOptions proving{
      .encoding = options.encoding,
      .style = arguments.has("text-proof") ? LratStyle::Text : LratStyle::Binary,
      .most_megabytes =
          arguments.integer("max-proof-mb", 1, 1'000'000'000).value_or(kDefaultProofMegabytes),
      .threads = options.threads,
      .persistent = options.engine == Engine::Sat};
  try {
    const std::string remark =
        write_certificates(loaded, answer, certificate_paths(arguments), proving);
    bar.clear();
    if (arguments.has("archive") && answer.evidence != Evidence::None &&
        answer.evidence != Evidence::Witness)
      answer.evidence = Evidence::Proof;
    if (!remark.empty()) fmt::print(stderr, "{}\n", remark);
  } catch (const std::runtime_error& error) {
    fail("the verdict is {}, but it has no certificate: {}", name_of(answer.verdict), error.what());
  }
}

}  // namespace bnn
