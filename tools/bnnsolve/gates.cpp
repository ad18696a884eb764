#include "tools/bnnsolve/gates.hpp"

#include <fmt/core.h>

#include "lib/query/names.hpp"

namespace bnn {

OptionGroup gate_options() {
  return {"Gates (exit with 0 if they hold, else 2; undecided does not hold)",
          {{"expect", "VERDICT", "sat, unsat or optimum; in a data set, for every row"},
           {"min-certified", "SHARE",
            "from 0 to 1: at least this share of the images is certified at every radius"}}};
}

Gates::Gates(const Arguments& arguments, const Query& query)
    : least_share_(arguments.number("min-certified", 0, 1)) {
  if (const auto name = arguments.choice("expect", {"sat", "unsat", "optimum"}))
    expected_ = find_named<Verdict>(*name);
  arguments.refuse("expect", expected_ == Verdict::Optimum && !query.minimize,
                   "only --minimize gives an optimum; add that");
  arguments.refuse("min-certified", !certifies(query), "give the --epsilon to certify");
}

ExitCode Gates::judge(Verdict verdict) const {
  if (!expected_) return exit_code(verdict);
  if (verdict == expected_ || (verdict == Verdict::Optimum && expected_ == Verdict::Sat))
    return ExitCode::Success;
  fmt::print(stderr, "failed: the verdict is {}, not {}\n", name_of(verdict), name_of(*expected_));
  return ExitCode::NotEstablished;
}

ExitCode Gates::judge(const Summary& summary) const {
  ExitCode code = ExitCode::Success;
  for (const RadiusTotals& radius : summary.radii) {
    const Totals& all = radius.all;
    const std::string where =
        radius.epsilon ? fmt::format(" at epsilon {:g}", *radius.epsilon) : "";
    const std::size_t matching = expected_ == Verdict::Optimum ? all.exact
                                 : expected_ == Verdict::Sat
                                     ? all.with_witness
                                     : all.images - all.with_witness - all.undecided;
    if (expected_ && matching < all.images) {
      fmt::print(stderr, "failed: {} of {} images are not {}{}\n", all.images - matching,
                 all.images, name_of(*expected_), where);
      code = ExitCode::NotEstablished;
    }
    if (least_share_ && all.share(all.certified) < *least_share_) {
      fmt::print(stderr, "failed: {} of the images are certified{}, which is below {:g}%\n",
                 all.share_text(all.certified), where, 100 * *least_share_);
      code = ExitCode::NotEstablished;
    }
  }
  return code;
}

}  // namespace bnn
