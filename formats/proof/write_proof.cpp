#include "formats/proof/write_proof.hpp"

#include <algorithm>

#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstring>

#include "formats/proof/read_proof.hpp"
#include "formats/stream/temporary.hpp"
#include "lib/base/control.hpp"
#include "lib/proof/produce/enumeration_proof.hpp"
#include "lib/sat/solver.hpp"

namespace bnn {
namespace {

using ClauseLists = std::initializer_list<const proof::ClauseList*>;

constexpr double kMegabyte = 1e6;

// A few seconds' worth, counted so that the outcome is the same on every machine.
int short_try_conflicts(const proof::EncodedCircuit& formula) {
  return static_cast<int>(std::clamp<std::int64_t>(500'000'000 / formula.last_id(), 200, 100'000));
}

template <typename Visit>
void for_each_clause(ClauseLists lists, Visit visit) {
  for (const proof::ClauseList* list : lists) {
    for (std::size_t index = 0; index < list->size(); ++index)
      visit(list->id(index), (*list)[index]);
  }
}

bool solve_into(const std::filesystem::path& drat, ClauseLists lists, int conflicts,
                const ProofOptions& options) {
  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(drat.c_str(), "wb"), close);
  if (!file) fail("{}: cannot write it: {}", drat.string(), std::strerror(errno));
  const auto solver = sat::cadical(0, 0, file.get());
  for_each_clause(lists, [&](proof::ClauseId id, std::span<const Lit> clause) {
    if (id % 4096 == 0) throw_if_stopped();
    solver->add(clause);
  });
  const auto is_full = [&] {
    return std::ferror(file.get()) != 0 ||
           static_cast<double>(std::ftell(file.get())) > kMegabyte * options.most_megabytes;
  };
  std::optional<Control> until_full(Control::Options{.cancelled = is_full});
  const sat::Status outcome = solver->solve({}, conflicts);
  until_full.reset();
  if (std::fflush(file.get()) != 0 || std::ferror(file.get()) != 0) {
    fail("{}: cannot write the solver's proof; is the disk full?", drat.string());
  }
  throw_if_stopped();
  if (outcome == sat::Status::Sat) fail("the formula is satisfiable, so it has no proof");
  return outcome == sat::Status::Unsat;
}

// False, with nothing written, if the solver gives up.
bool refute_with_solver(ClauseLists lists, proof::ClauseId last_id, int conflicts,
                        const ProofOptions& options, proof::LratSink& sink) {
  const TemporaryFolder folder;
  const std::filesystem::path drat = folder.path() / "proof.drat";
  if (!solve_into(drat, lists, conflicts, options)) return false;
  proof::DratTrimmer trimmer;
  for_each_clause(lists, [&](proof::ClauseId id, std::span<const Lit> clause) {
    trimmer.add_original(id, proof::to_dimacs(clause));
  });
  Scanner scanner = Scanner::of_file(drat);
  read_drat(scanner, true, trimmer);
  trimmer.finish(last_id, sink);
  return true;
}

std::string size_text(double bytes) {
  const double megabytes = bytes / kMegabyte;
  return megabytes < 1e7 ? fmt::format("{:.0f} MB", std::ceil(megabytes))
                         : fmt::format("{:.1e} MB", std::min(megabytes, 1e300));
}

[[noreturn]] void refuse_size(const proof::EnumerationProof& plan, const ProofOptions& options) {
  const bool is_estimated = plan.estimated_bytes() > kMegabyte * options.most_megabytes;
  fail(
      "a proof by enumeration of {} free bits {} the limit of {} MB (--max-proof-mb), and CaDiCaL "
      "found none {}; narrow the query{}",
      plan.free_variables(),
      is_estimated ? fmt::format("would take an estimated {} or more, over",
                                 size_text(plan.estimated_bytes()))
                   : "has too many cases to plan within",
      options.most_megabytes, options.persistent ? "within that size" : "in a short try",
      options.persistent ? "" : ", or let it go on with --engine sat");
}

}  // namespace

void write_proof(const Circuit& circuit, const ProofOptions& options, ByteSink& sink) {
  const proof::EncodedCircuit formula = proof::encode_for_proof(circuit, options.encoding);
  const proof::EnumerationProof plan(circuit, formula, kMegabyte * options.most_megabytes,
                                     options.threads);
  LratWriter writer(sink, options.style, formula.last_id());
  if (!plan.within_reach()) {
    const int conflicts = options.persistent ? sat::kNoLimit : short_try_conflicts(formula);
    if (!refute_with_solver({&formula.definitions, &formula.assertions}, formula.last_id(),
                            conflicts, options, writer)) {
      refuse_size(plan, options);
    }
  } else if (const auto rest = plan.write(writer)) {
    if (!refute_with_solver({&rest->clauses}, rest->last_id, sat::kNoLimit, options, writer)) {
      fail("the proof grew past the limit of {} MB (--max-proof-mb)", options.most_megabytes);
    }
  }
  writer.flush();
}

}  // namespace bnn
