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
  return {arguments.text("proof").value_or(""), arguments.text("archive").value_or("")};
}

void certify(const Arguments& arguments, const LoadedQuery& loaded, Answer& answer,
             const SolveOptions& options) {
  const auto start = std::chrono::steady_clock::now();
  ProgressBar bar("proving");
  const auto stop = [&] {
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
    return (options.interrupt != nullptr && *options.interrupt) ||
           (options.time_limit && spent.count() > *options.time_limit);
  };
  const ProofOptions proving{
      .encoding = options.encoding,
      .style = arguments.has("text-proof") ? LratStyle::Text : LratStyle::Binary,
      .most_megabytes =
          arguments.integer("max-proof-mb", 1, 1'000'000'000).value_or(kDefaultProofMegabytes),
      .threads = options.threads,
      .persistent = options.engine == Engine::Sat,
      .monitor = {stop, [&](double fraction) { bar.show(fraction); }}};
  try {
    const std::string remark =
        write_certificates(loaded, answer, certificate_paths(arguments), proving);
    bar.clear();
    if (arguments.has("archive") && answer.evidence != Evidence::None &&
        answer.evidence != Evidence::Witness)
      answer.evidence = Evidence::Proof;
    if (!remark.empty()) fmt::print(stderr, "{}\n", remark);
  } catch (const Error& error) {
    fail("the verdict is {}, but it has no certificate: {}", name_of(answer.verdict), error.what());
  }
}

}  // namespace bnn
