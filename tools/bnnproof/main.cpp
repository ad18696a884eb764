// Packs and checks proof archives, and checks or converts bare proofs.

#include "formats/archive/pack.hpp"
#include "formats/archive/windows_file.hpp"
#include "formats/proof/veripb_writer.hpp"
#include "formats/report/interpret.hpp"
#include "formats/report/report.hpp"
#include "formats/stream/input.hpp"
#include "lib/query/cover.hpp"
#include "tools/bnnproof/check_command.hpp"
#include "tools/common/interrupt.hpp"
#include "tools/common/program.hpp"
#include "tools/common/progress.hpp"
#include "tools/common/query_options.hpp"

namespace bnn {
namespace {

// Fails on a solution that holds no witness, unless a proof can speak instead.
Answer read_solution(const VariableMap& map, const std::filesystem::path& path, bool has_proof) {
  if (path.empty()) return {};
  Scanner scanner = Scanner::of_file(path);
  Answer answer = interpret(map, read_solver_output(scanner));
  if (!answer.witness && !has_proof) {
    fail("{}: it holds no witness{}; a refutation needs --proof", scanner.name(),
         answer.reasons.empty() ? "" : " (" + note_text(answer) + ")");
  }
  return answer;
}

ExitCode run_pack(const Arguments& arguments) {
  const std::filesystem::path proof = arguments.path("proof"),
                              solution = arguments.path("solution"),
                              output = arguments.path("output");
  if (proof.empty() && solution.empty()) fail("give --proof or --solution, or both for an optimum");
  if (output.empty()) fail("name the archive with -o, such as -o claim.tar.zst");
  const VariableMap map =
      read_map(arguments.positional[0], {arguments.path("model"), arguments.path("other")});
  std::vector<std::filesystem::path> inputs = map.loaded.inputs;
  inputs.insert(inputs.end(), {proof, solution});
  refuse_overwriting({&output, 1}, inputs);
  OutputFile file(output);
  const Answer answer = read_solution(map, solution, !proof.empty());
  ProgressBar bar("checking the proof");
  const Control control = bar.follow();
  catch_interrupts();  // as errors, which remove the large temporary files
  std::optional<RefutationOptions> refute;
  if (!proof.empty())
    refute = {.proof_file = proof, .trusts_compiler = arguments.has("trust-compiler")};
  ArchiveWriter writer(map.loaded, false);
  const std::string remark = writer.add(map, answer, refute);
  const std::string claim = writer.finish(file);
  bar.clear();
  if (!remark.empty()) fmt::print(stderr, "{}\n", remark);
  file.commit();
  if (output != "-") write_file("-", "checked and packed: " + claim + "\n");
  return ExitCode::Success;
}

ExitCode run_translate(const Arguments& arguments) {
  const LoadedQuery loaded = load_queries(arguments).only();
  if (loaded.query.minimize || loaded.query.count != Count::No)
    fail("only a yes-or-no query can be translated; drop --minimize or --count");
  const std::filesystem::path output = arguments.text("formula").value_or("-");
  std::vector<std::filesystem::path> inputs = loaded.inputs;
  LogitWindows windows;
  if (const auto path = arguments.text("windows"))
    windows = read_windows(inputs.emplace_back(*path));
  refuse_overwriting({&output, 1}, inputs);
  OutputFile file(output);
  write_network_opb(query_to_refute(loaded.query), windows, file);
  file.commit();
  return ExitCode::Success;
}

ExitCode run_convert(const Arguments& arguments) {
  const std::filesystem::path output = arguments.text("output").value_or("-");
  refuse_overwriting({&output, 1}, std::vector<std::filesystem::path>(arguments.positional.begin(),
                                                                      arguments.positional.end()));
  OutputFile file(output);
  check_cnf_proof(arguments, {&file, arguments.has("text") ? LratStyle::Text : LratStyle::Binary});
  file.commit();
  return ExitCode::Success;
}

ProgramDescription describe() {
  const OptionGroup pack{
      "Options",
      {{"proof", "FILE", "a DRAT or LRAT proof, text or binary, compressed or not"},
       {"solution", "FILE", "a solver's output with a model"},
       {"output,o", "ARCHIVE", "a tar file; .gz, .xz, .zst or .bz2 compress it"},
       {"trust-compiler", "", "leave out the derivation of the CNF from the network"},
       {"model", "MODEL", "where the map's model is now"},
       {"other", "MODEL", "where the map's second model is now"}}};
  const OptionGroup translate{"Output",
                              {{"formula,o", "OPB", "where to write it (standard output)"},
                               {"windows", "FILE", "an archive's windows.json, if it has one"}}};
  const OptionGroup convert{"Options",
                            {{"output,o", "LRAT", "where to write it (standard output)"},
                             {"text", "", "write text instead of binary LRAT"}}};
  return {
      "bnnproof",
      "pack and check proofs about binarized neural networks",
      {{"pack",
        "MAP (--proof FILE | --solution FILE) -o ARCHIVE",
        "Checks a proof or a solution, and packs it with all that it depends on. For an optimum, "
        "give the solution and a proof that nothing costs less.",
        1,
        1,
        {pack},
        run_pack},
       check_command(),
       {"translate",
        "MODEL.onnx [SPEC] [options]",
        "Writes network.opb: the query as inequalities, with nothing folded. Proofs start there.",
        1,
        2,
        {query_options(), translate},
        run_translate},
       {"convert",
        "CNF PROOF [-o LRAT]",
        "Checks a proof and writes it as LRAT. DRAT is trimmed on the way.",
        2,
        2,
        {convert},
        run_convert}}};
}

}  // namespace
}  // namespace bnn

int main(int argc, char** argv) { return bnn::run_program(bnn::describe(), argc, argv); }
