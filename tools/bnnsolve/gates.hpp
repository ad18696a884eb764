// --expect and --min-certified, which turn answers into the exit code of a CI job.
#pragma once

#include <optional>

#include "formats/data_set/summary.hpp"
#include "tools/common/program.hpp"

namespace bnn {

OptionGroup gate_options();

// A gate that does not hold says so on standard error.
class Gates {
 public:
  Gates(const Arguments& arguments, const Query& query);

  // Without a gate, the verdict's own code.
  ExitCode judge(Verdict verdict) const;
  ExitCode judge(const Summary& summary) const;

 private:
  std::optional<Verdict> expected_;
  std::optional<double> least_share_;
};

}  // namespace bnn
