#include "tools/bnnbench/attempt.hpp"

#include <pthread.h>

#include <array>
#include <ctime>
#include <thread>
#include <utility>

#include "formats/proof/check_proof.hpp"
#include "formats/report/interpret.hpp"
#include "formats/report/report.hpp"
#include "formats/stream/digest.hpp"

#include "formats/stream/temporary.hpp"
#include "lib/base/control.hpp"
#include "lib/base/error.hpp"
#include "lib/compile/compile.hpp"
#include "lib/compile/saliency.hpp"
#include "tools/bnnbench/machine.hpp"
#include "tools/common/interrupt.hpp"
#include "tools/common/outside_solver.hpp"

namespace bnn {

namespace fs = std::filesystem;

namespace {

using Status = Attempt::Status;

constexpr std::array kStatusNames = {"solved", "unknown", "timeout", "error", "wrong"};
// On the processor clock, this many limits of wall time end a solver that only waits.
constexpr double kWallAllowance = 20;
// The SAT Competition gives a checker eight times the solver's limit.
constexpr double kCheckAllowance = 8, kLeastCheckSeconds = 60;

void end_if_stopped() {
  if (stop_cause() == StopCause::Interrupt) fail("interrupted; finished work is kept");
}

Status status_of(const Query& query, const Answer& answer) {
  if (answer.verdict != Verdict::Sat) {
    return answer.verdict == Verdict::Unknown ? Status::Unknown : Status::Solved;
  }
  const bool lacks_count = query.count != Count::No && !answer.tally;
  return query.minimize || lacks_count ? Status::Unknown : Status::Solved;
}

// Gives the seconds since it was made.
auto stopwatch(clockid_t clock) {
  const auto now = [clock] {
    timespec time{};
    clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  };
  return [now, start = now()] { return now() - start; };
}

void check_refutation(const fs::path& formula, const fs::path& proof, const RunLimits& limits,
                      Attempt& attempt) {
  const auto note = [&](Status status, const std::string& text) {
    attempt.status = status;
    attempt.answer.reasons.push_back({.detail = text});
  };
  if (!fs::is_regular_file(proof))
    return note(Status::Error, "the solver wrote no proof to {proof}");
  attempt.proof_bytes = fs::file_size(proof);
  const double allowed = std::max(kCheckAllowance * limits.seconds, kLeastCheckSeconds);
  const auto watch = stopwatch(limits.cpu_clock ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC);
  try {
    const Control control({.seconds = allowed});
    Scanner clauses = Scanner::of_file(formula), steps = Scanner::of_file(proof);
    check_proof(clauses, steps);
    attempt.answer.evidence = Evidence::Proof;
  } catch (const Error& error) {
    // Without the temporary folder's name.
    const std::string message = error.what();
    note(Status::Wrong, "its " + message.substr(message.starts_with(proof.string())
                                                    ? proof.parent_path().string().size() + 1
                                                    : 0));
  } catch (const Stopped&) {
    end_if_stopped();
    note(attempt.status, fmt::format("the proof was not checked within {} s", allowed));
  }
  attempt.check_seconds = watch();
}

Attempt run_solver(const Contender& contender, const fs::path& formula, const Query& query,
                   const Legend& legend, const FormulaInfo& info, const RunLimits& limits) {
  if (writes_proof(contender.command) && info.format != Format::Cnf)
    fail("{{proof}}: only a DRAT or LRAT proof of a cnf can be checked, and this is {}",
         name_of(info.format));
  ProcessLimits process{limits.seconds, limits.mebibytes};
  process.grace_seconds = limits.grace_seconds;
  if (limits.cpu_clock)
    process.cpu_seconds = std::exchange(process.seconds, kWallAllowance * limits.seconds);
  SolverRun run = run_outside_solver(contender.command, formula, process);
  end_if_stopped();
  Attempt attempt{.seconds = limits.cpu_clock ? run.process.cpu_seconds : run.process.wall_seconds,
                  .cpu_seconds = run.process.cpu_seconds};
  const bool is_late =
      run.process.end == ProcessResult::End::TimedOut || attempt.seconds > limits.seconds;
  try {
    if (!run.failure.empty()) fail("{}", run.failure);
    attempt.answer = interpret(query, legend, info, is_late ? model_alone(run.output) : run.output);
    attempt.status = status_of(query, attempt.answer);
  } catch (const Error& error) {
    attempt.status = run.output.model ? Status::Wrong : Status::Error;
    attempt.answer.reasons = {{.detail = error.what()}};
  }
  // Its best model counts for the score. One that the end has cut off is not held against it.
  if (is_late) {
    if (attempt.status == Status::Unknown) attempt.answer.reasons.clear();
    attempt.status = Status::Timeout;
    attempt.seconds = std::min(attempt.seconds, limits.seconds);
  } else if (writes_proof(contender.command) && attempt.answer.verdict == Verdict::Unsat) {
    check_refutation(formula, proof_path(formula), limits, attempt);
  }
  return attempt;
}

// The engine works on this thread alone, and another one watches its time.
Attempt run_engine(const Contender& contender, const Query& query, const RunLimits& limits) {
  clockid_t own_clock{};
  pthread_getcpuclockid(pthread_self(), &own_clock);
  const auto processor = stopwatch(own_clock);
  const auto watch = stopwatch(limits.cpu_clock ? own_clock : CLOCK_MONOTONIC);
  const Control control({});
  const std::jthread timer([&](const std::stop_token& done) {
    while (!done.stop_requested()) {
      if (watch() >= limits.seconds) control.stop(StopCause::TimeLimit);
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
  });
  Attempt attempt;
  try {
    attempt.answer = solve(query, {.engine = contender.engine,

                                   .encoding = contender.engine_encoding,
                                   .salient_first = contender.salient_first});
    attempt.status = status_of(query, attempt.answer);
  } catch (const Error& error) {
    attempt = {Status::Error, {.reasons = {{.detail = error.what()}}}};
  }
  end_if_stopped();
  attempt.seconds = watch();
  attempt.cpu_seconds = processor();
  if (attempt.seconds >= limits.seconds) attempt.status = Status::Timeout;
  return attempt;
}

fs::path formula_in(const TemporaryFolder& folder, Format format) {
  return folder.path() / fmt::format("formula{}", ending_of(format));
}

Attempt write_and_run(const Contender& contender, const Query& query, const RunLimits& limits) {
  const TemporaryFolder folder;
  const fs::path path = formula_in(folder, contender.variant->formula.format);
  OutputFile file(path);
  const WrittenFormula written = write_variant(compile(query), *contender.variant, file);
  file.commit();
  Attempt attempt = run_solver(contender, path, query, written.legend, written.info, limits);
  attempt.formula_sha256 = written.plain_sha256;
  return attempt;
}

}  // namespace

Option solver_option(bool repeatable) {
  return {"solver", "COMMAND",
          fmt::format("a shell command. The formula's file goes in place of {{}}, or at the end; "
                      "{{out}} names a result file, as in 'minisat {{}} {{out}}', and {{proof}} a "
                      "DRAT or LRAT file, which is checked{}",
                      repeatable ? ". May be repeated" : ""),
          repeatable};
}

std::vector<Option> limit_options() {
  return {
      {"time-limit", "SECONDS", "the time of each run (default: 300)"},
      {"clock", "NAME", "what times and limits count: wall (default), or cpu on a busy machine"},
      {"memory-limit", "MIB", "the address space of each solver process (default: no limit)"},
      {"grace", "SECONDS", "from SIGTERM at the limit to SIGKILL, for a last model (default: 1)"}};
}

RunLimits read_limits(const Arguments& arguments) {
  catch_interrupts();
  return {arguments.number("time-limit", 0.001, 1e7).value_or(300),
          arguments.integer("memory-limit", 1, 1 << 30).value_or(0),
          arguments.choice("clock", {"wall", "cpu"}) == "cpu",
          arguments.number("grace", 0, 1e4).value_or(1)};
}

Attempt attempt_instance(const Contender& contender, const Family& family, const Row& instance,
                         const VariableMap& map, const RunLimits& limits) {
  // Unpacked beforehand: not every solver can, and it is no part of solving.
  const TemporaryFolder folder;
  const fs::path plain = formula_in(folder, map.formula.format);
  family.unpack(instance, map, plain);
  return run_solver(contender, plain, map.loaded.query, map.legend, map.formula, limits);
}

Attempt attempt_query(const Contender& contender, const Query& query, const RunLimits& limits) {
  if (contender.command.empty()) return run_engine(contender, query, limits);
  if (!contender.salient_first) return write_and_run(contender, query, limits);

  // A witness among the salient inputs is a witness; nothing else carries over.
  Query narrowed = query;
  narrowed.mask = salient_mask(query, *contender.salient_first);
  RunLimits share = limits;
  share.seconds /= 2;
  Attempt first = write_and_run(contender, narrowed, share);
  if (first.status == Status::Wrong || (first.status == Status::Solved && first.answer.witness))
    return first;
  share.seconds = std::max(limits.seconds - first.seconds, 0.0);
  Attempt second = write_and_run(contender, query, share);
  second.seconds += first.seconds;
  second.cpu_seconds += first.cpu_seconds;
  return second;
}

Row result_row(const Row& instance, const Contender& contender, const RunLimits& limits,
               const Attempt& attempt) {
  const Answer& answer = attempt.answer;
  const std::string fault = contradiction(instance, answer);
  const Status status = fault.empty() ? attempt.status : Status::Wrong;
  Row row = {{"file", cell(instance, "file")},
             {"query", cell(instance, "query")},
             {"solver", contender.name},
             {"command", contender.command},
             {"status", kStatusNames[static_cast<int>(status)]},
             {"verdict", std::string(name_of(answer.verdict))},
             {"expected", cell(instance, "answer")},
             {"replayed", answer.witness ? "yes" : "no"},
             {"seconds", fmt::format("{:.3f}", attempt.seconds)},
             {"cpu_seconds", fmt::format("{:.3f}", attempt.cpu_seconds)},
             {"clock", limits.cpu_clock ? "cpu" : "wall"},
             {"time_limit", fmt::format("{}", limits.seconds)},
             {"memory_limit", limits.mebibytes > 0 ? std::to_string(limits.mebibytes) : ""},
             {"evidence", std::string(name_of(answer.evidence))},
             {"machine", machine_text()},
             {"note", fault.empty() ? note_text(answer) : fault}};
  if (answer.witness && answer.replay.cost) row["cost"] = std::to_string(*answer.replay.cost);
  if (answer.tally) row["count"] = count_text(*answer.tally);
  if (attempt.check_seconds) {
    row["check_seconds"] = fmt::format("{:.3f}", *attempt.check_seconds);
    row["proof_bytes"] = std::to_string(attempt.proof_bytes);
  }
  return row;
}

std::string run_key(const Row& instance, const Contender& contender) {
  return sha256(cell(instance, "file") + "/" + contender.name).substr(0, 24);
}

}  // namespace bnn
