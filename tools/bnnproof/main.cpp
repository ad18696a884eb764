// Packs and checks proof archives, and checks or converts bare proofs.
#include "formats/archive/check_archive.hpp"
#include "formats/archive/pack.hpp"
#include "formats/proof/check_proof.hpp"
#include "formats/report/interpret.hpp"
#include "formats/report/report.hpp"
#include "formats/stream/input.hpp"
#include "tools/common/interrupt.hpp"
#include "tools/common/program.hpp"
#include "tools/common/progress.hpp"
#include "tools/common/threads.hpp"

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
  const std::string claim = pack_archive(map, answer, {.proof_file = proof}, file);
  bar.clear();
  file.commit();
  if (output != "-") write_file("-", "checked and packed: " + claim + "\n");
  return ExitCode::Success;
}

std::string check_bare_proof(const Arguments& arguments, const CheckOptions& options) {
  Scanner formula = Scanner::of_file(arguments.positional[0]);
  Scanner proof = Scanner::of_file(arguments.positional[1]);
  ProgressBar bar("checking the proof");
  const Control control = bar.follow();
  return check_proof(formula, proof, options);
}

ExitCode run_check(const Arguments& arguments) {
  if (arguments.positional.size() == 2) {
    write_file("-", "c " + check_bare_proof(arguments, {}) + "\ns VERIFIED\n");
    return ExitCode::Success;
  }
  InputFile file(arguments.positional[0]);
  ProgressBar bar("checking");
  const Control control = bar.follow();
  catch_interrupts();
  const AfreshLimits afresh{read_threads(arguments), arguments.number("time-limit", 0, 1e9)};
  const bool established = check_archive(
      [&](std::span<char> buffer) { return file.read(buffer); },
      arguments.integer("max-mb", 1, 1'000'000'000).value_or(kDefaultArchiveMegabytes),
      [&](std::string_view link, const std::string& finding) {
        bar.clear();
        write_file("-", fmt::format("{:<9} {}\n", link, finding));
      },
      afresh);
  return established ? ExitCode::Success : ExitCode::NotEstablished;
}

ExitCode run_convert(const Arguments& arguments) {
  const std::filesystem::path output = arguments.text("output").value_or("-");
  refuse_overwriting({&output, 1}, std::vector<std::filesystem::path>(arguments.positional.begin(),
                                                                      arguments.positional.end()));
  OutputFile file(output);
  check_bare_proof(arguments, {&file, arguments.has("text") ? LratStyle::Text : LratStyle::Binary});
  file.commit();
  return ExitCode::Success;
}

ProgramDescription describe() {
  const OptionGroup pack{
      "Options",
      {{"proof", "FILE", "a DRAT or LRAT proof, text or binary, compressed or not"},
       {"solution", "FILE", "a solver's output with a model"},
       {"output,o", "ARCHIVE", "a tar file; .gz, .xz, .zst or .bz2 compress it"},
       {"model", "MODEL", "where the map's model is now"},
       {"other", "MODEL", "where the map's second model is now"}}};
  const OptionGroup check{
      "Options",
      {{"max-mb", "N",
        fmt::format("refuse an archive that unpacks to more megabytes ({})",
                    kDefaultArchiveMegabytes)},
       {"time-limit", "SECONDS", "for deciding an earlier encoder's claim afresh (none)"},
       {"threads", "N", "how many cores that uses (all)"}}};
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
       {"check",
        "ARCHIVE | CNF PROOF",
        "Checks each link of an archive, or a DRAT or LRAT proof of a formula. Exits with 0 if "
        "all holds, 1 if not, and 2 if no link fails but the claim is NOT ESTABLISHED.",
        1,
        2,
        {check},
        run_check},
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
