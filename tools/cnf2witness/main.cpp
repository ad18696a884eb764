// Turns a solver's output into a replayed witness, or into a verdict about the network.
#include "formats/archive/check_claim.hpp"
#include "formats/map/variable_map.hpp"
#include "formats/report/interpret.hpp"
#include "formats/report/report.hpp"
#include "formats/report/witness_files.hpp"
#include "formats/stream/output.hpp"
#include "tools/common/interrupt.hpp"
#include "tools/common/program.hpp"
#include "tools/common/progress.hpp"

namespace bnn {
namespace {

ExitCode run_cnf2witness(const Arguments& arguments) {
  const std::string output_path = arguments.positional.size() > 1 ? arguments.positional[1] : "-";
  // In a pipe, the map is only certain to be the new one once the solver has finished.
  Scanner scanner = Scanner::of_file(output_path);
  const SolverOutput output = read_solver_output(scanner);
  const VariableMap map =
      read_map(arguments.positional[0], {arguments.path("model"), arguments.path("other")});

  const Query& query = map.loaded.query;

  const WitnessPaths paths{arguments.path("output"), arguments.path("figure")};
  std::vector<std::filesystem::path> inputs = map.loaded.inputs;
  inputs.insert(inputs.end(), {output_path, arguments.path("proof")});
  refuse_overwriting(std::vector{paths.witness, paths.figure}, inputs);
  check_witness_paths(query, paths);

  Answer answer = interpret(map, output);
  if (arguments.has("proof")) {
    ProgressBar bar("checking the proof");
    const Control control = bar.follow();
    catch_interrupts();  // as errors, which remove the large temporary files
    check_claim(map, arguments.path("proof"), answer);
  }
  write_witness_files(query, answer, paths);
  write_file("-", arguments.has("json") ? report_json(map.loaded, answer)
                                        : report_text(map.loaded, answer));
  return exit_code(answer.verdict);
}

}  // namespace
}  // namespace bnn

int main(int argc, char** argv) {
  const bnn::OptionGroup options{
      "Options",
      {{"output,o", "WITNESS", "write the witness, as PNG, .npy or CSV by its ending"},
       {"figure", "PNG", "draw original, witness and difference side by side"},
       {"json", "", "print the answer as one line of JSON"},
       {"proof", "FILE", "check the solver's DRAT or LRAT proof of unsat or of an optimum"},
       {"model", "MODEL", "where the map's model is now"},
       {"other", "MODEL", "where the map's second model is now"}}};
  const std::string summary =
      "Read a solver's output (by default from standard input), replay its model on the network "
      "and report the verdict. Exits with 10 for a witness, 20 if none exists, 30 for an optimum, "
      "0 if undecided and 1 on an error.";
  return bnn::run_program(
      {"cnf2witness",
       "turn a solver's output into a replayed witness",
       {{"", "MAP [SOLVER_OUTPUT] [options]", summary, 1, 2, {options}, bnn::run_cnf2witness}}},
      argc, argv);
}
