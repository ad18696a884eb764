// Every format through a real solver and back through cnf2witness, against brute force.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "formats/formula/write_formula.hpp"
#include "tests/support/brute_force.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/random_network.hpp"
#include "tests/support/random_query.hpp"
#include "tools/common/query_options.hpp"

namespace bnn::test {
namespace {

using testing::HasSubstr;

struct Route {
  std::string name, program, format;
  std::string command;  // reads q.<ending> and leaves the solver's answer in `answer`
  bool optimizes = false;
};

void PrintTo(const Route& route, std::ostream* stream) { *stream << route.name; }

const Route kRoutes[] = {
    {"picosat", "picosat", "cnf", "picosat q.cnf >answer"},
    {"cadical", "cadical", "cnf", "cadical --strict q.cnf >answer"},
    {"minisat", "minisat", "cnf", "minisat q.cnf answer"},
    {"cryptominisat", "cryptominisat5", "cnf", "cryptominisat5 q.cnf >answer"},
    {"kissat", "kissat", "cnf", "kissat --strict q.cnf >answer"},
    {"cadical_cubes", "cadical", "icnf", "cadical q.icnf >answer"},
    {"minisatcs", "minisatcs", "minisatcs", "minisatcs q.minisatcs answer"},
    // Debian has no solver for these two, so a reader that shares no code with ours translates
    // them.
    {"clasp_bnn", "clasp", "bnn", "python3 \"$SOURCE\"/tests/cli/to_opb.py q.bnn | clasp >answer"},
    {"clasp_minisatcs", "clasp", "minisatcs",
     "python3 \"$SOURCE\"/tests/cli/to_opb.py q.minisatcs | clasp >answer"},
    {"clasp_maxsat", "clasp", "wcnf-old", "clasp q.wcnf >answer", true},
    {"z3_maxsat", "z3", "wcnf-old", "z3 -wcnf -model q.wcnf >answer", true},
    // No solver in Debian reads the newer form, so the test gives it the older header.
    {"clasp_new_maxsat", "clasp", "wcnf",
     "{ echo p wcnf $(tr -d h- <q.wcnf | tr ' ' '\\n' | sort -n | tail -1) $(wc -l <q.wcnf) 99999; "
     "sed 's/^h/99999/' q.wcnf; } | clasp >answer",
     true},
    {"clasp_opb", "clasp", "opb", "sed '1s/ #equal.*//' q.opb | clasp >answer", true},
    {"cbc_ilp", "cbc", "ilp", "cbc q.lp solve solution answer", true},
    {"cbc_milp", "cbc", "milp", "cbc q.lp solve solution answer", true},
    {"scip_opb", "scip", "opb", "scip -c 'read q.opb optimize write solution answer quit'", true},
    {"scip_milp", "scip", "milp", "scip -c 'read q.lp optimize write solution answer quit'", true},
    {"highs_ilp", "highs", "ilp", "highs q.lp --solution_file answer", true},
};

struct Case {
  std::string options;
  Truth truth;
  bool has_distance;
};

class Formats : public testing::TestWithParam<Route> {
 protected:
  Case draw_case(int seed) {
    const NetworkRecipe recipe{.raw_inputs = seed % 3 == 0};
    scratch_.write("net.onnx", random_onnx(seed, recipe));
    scratch_.write("other.onnx", random_onnx(seed + 1000, recipe));
    const auto image = scratch_.write("x.csv", fmt::format("{},1,{},1\n", seed % 4, seed / 4 % 4));
    const auto images = scratch_.write("set.csv", "2,1,0,3\n3,1,0,2\n");
    const std::vector<std::map<std::string, std::string>> queries = {
        {{"image", image}, {"epsilon", "1"}},
        {{"image", image}, {"epsilon", "3"}, {"norm", "1"}},
        {{"image", image}, {"epsilon", "0"}},
        {{"image", image}, {"epsilon", "3"}, {"norm", "2"}},
        {{"property", "global-robustness"}, {"epsilon", "1"}, {"norm", "0"}},
        {{"property", "universal"}, {"image", images}, {"epsilon", "2"}, {"rho", "0.5"}},
        {{"property", "equivalence"}, {"other", scratch_ / "other.onnx"}},
        {{"property", "inversion"}, {"target", "1"}},
    };
    Arguments arguments{{scratch_ / "net.onnx"}, {{"range", {"0:3"}}, {"knife-edge", {"sums"}}}};
    std::string options = "--range 0:3 --knife-edge sums";
    for (const auto& [name, value] : queries[seed % queries.size()]) {
      arguments.options[name] = {value};
      options += fmt::format(" --{} {}", name, value);
    }
    const Query query = load_queries(arguments).only().query;
    return {options, brute_force(query), has_distance(query)};
  }

  Outcome solve(const std::string& options) {
    const Route& route = GetParam();
    return scratch_.run(
        fmt::format("bnn2cnf net.onnx {} --format {} -o q{} --map q.json || exit; rm -f answer; "
                    "{{ {}; }} >/dev/null; cnf2witness q.json answer --json",
                    options, route.format, ending_of(parse_format(route.format)), route.command));
  }

  Scratch scratch_;
};

TEST_P(Formats, AgreesWithBruteForce) {
  if (!can_run(GetParam().program)) return;
  int with_cardinality = 0;
  for (int seed = 0; seed < 16; ++seed) {
    const Case drawn = draw_case(seed);
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, drawn.options));
    const bool minimizes = GetParam().optimizes && drawn.has_distance;
    const Outcome outcome = solve(drawn.options + (minimizes ? " --minimize" : ""));
    const int found = minimizes ? 30 : 10;
    EXPECT_EQ(outcome.status, drawn.truth.witnesses > 0 ? found : 20) << outcome.out << outcome.err;
    if (minimizes && drawn.truth.optimum) {
      EXPECT_THAT(outcome.out, HasSubstr(fmt::format("\"cost\":{},", *drawn.truth.optimum)));
    }
    with_cardinality += scratch_.run("grep -qs -e '^b ' -e '>=' q.bnn q.minisatcs").status == 0;
  }
  EXPECT_EQ(with_cardinality > 3, GetParam().format == "bnn" || GetParam().format == "minisatcs");
}

INSTANTIATE_TEST_SUITE_P(Solvers, Formats, testing::ValuesIn(kRoutes),
                         [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace bnn::test
