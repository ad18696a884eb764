// Finds instances of a wanted hardness. For one input, the rungs of the ladder are nested regions:
// the radii in ascending order, and between two radii masks that free one more input at a time.
// The low rungs are unsatisfiable and get harder upward; the high ones are satisfiable and tend to
// get easier upward. The engines tell which is which, and the solver's time steers the walk.
#include <algorithm>
#include <cstdio>
#include <random>
#include <set>

#include "formats/formula/shuffle.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/control.hpp"
#include "lib/base/error.hpp"
#include "lib/compile/compile.hpp"
#include "tools/bnnbench/commands.hpp"

namespace bnn {

namespace {

constexpr const char* kLadderRadii = "1,2,3,4,6,8,12,16";
constexpr int kMostIdleRounds = 3;

struct Rung {
  std::size_t radius = 0;  // a position in the series
  std::size_t inputs = 0;  // how many of `order` may change; 0 for all
};

class Rungs {
 public:
  Rungs(const QuerySeries& series, std::uint64_t seed) {
    std::mt19937_64 random(seed);
    std::set<int> seen;
    for (const auto& load : series) {
      const BenchQuery& query = radii_.emplace_back(load());
      if (query.loaded.query.minimize || query.loaded.query.count != Count::No) {
        fail("a ladder is made of sat and unsat instances; drop --minimize and --count");
      }
      const std::size_t before = order_.size();
      const Circuit circuit = compile(query.loaded.query);
      for (const Choice& choice : circuit.legend.choices) {
        if (!choice.is_flip() && seen.insert(choice.input).second) order_.push_back(choice.input);
      }
      shuffle_portably(std::span(order_).subspan(before), random);
      // Past a few dozen inputs, one more makes little difference.
      for (std::size_t inputs = before + 1; inputs < order_.size(); inputs += 1 + inputs / 24) {
        rungs_.push_back({radii_.size() - 1, inputs});
      }
      rungs_.push_back({radii_.size() - 1, 0});
    }
  }

  int size() const { return static_cast<int>(rungs_.size()); }

  BenchQuery at(int position) const {
    const Rung rung = rungs_[position];
    BenchQuery bench = radii_[rung.radius];
    Query& query = bench.loaded.query;
    if (rung.inputs > 0) query.mask.assign(query.model->graph.input_count, false);
    for (std::size_t i = 0; i < rung.inputs; ++i) query.mask[order_[i]] = true;
    return bench;
  }

 private:
  std::vector<BenchQuery> radii_;
  std::vector<int> order_;
  std::vector<Rung> rungs_;
};

class Ladder {
 public:
  explicit Ladder(const Arguments& arguments)
      : family_(output_folder(arguments)), options_(read_instance_options(arguments)) {
    const auto command = arguments.text("solver");
    if (!command) fail("--solver is missing; give the command whose times count");
    const std::vector<Variant> variants = read_variants(arguments, Format::Cnf);
    if (variants.size() > 1) fail("a ladder has one --format and one --encoding");
    contender_ = {.name = *command, .command = *command, .variant = variants.front()};
    limits_ = read_limits(arguments);
    read_seconds(arguments.text("seconds").value_or(""));
  }

  const Family& family() const { return family_; }

  bool add_unsat(const Rungs& rungs) {
    int position = std::min(unsat_start_, rungs.size() - 1);
    const bool found = walk(rungs, Verdict::Unsat, {0, rungs.size() - 1}, position);
    if (found) unsat_start_ = position;
    return found;
  }

  bool add_sat(const Rungs& rungs) {
    int low = 0;
    for (int end = rungs.size(); low < end;) {
      const int middle = (low + end) / 2;
      if (answer_of(rungs.at(middle), true).verdict == Verdict::Sat) {
        end = middle;
      } else {
        low = middle + 1;
      }
    }
    return walk(rungs, Verdict::Sat, {low, rungs.size() - 1}, low);
  }

 private:
  enum class Fit { TooEasy, Taken, TooHard };

  void read_seconds(const std::string& text) {
    const auto ends = split(text, ':');
    open_ended_ = ends.back().empty();
    least_seconds_ = parse_number(ends.front()).value_or(-1);
    limits_.seconds = parse_number(ends[open_ended_ ? 0 : ends.size() - 1]).value_or(0);
    if (ends.size() != 2 || least_seconds_ < 0 || limits_.seconds <= 0 ||
        limits_.seconds < least_seconds_) {
      fail("--seconds: found '{}'; give LOW:HIGH such as 1:10, or LOW: for at least so long",
           excerpt(text));
    }
  }

  // Witnesses are found fast or hardly at all, so looking for one gets a tenth of the time.
  Answer answer_of(const BenchQuery& query, bool wants_witness) const {
    const Control control({.seconds = options_.answer_seconds / (wants_witness ? 10 : 1)});
    return solve(query.loaded.query);
  }

  // Narrows the window from `position` on, and leaves that on the rung that it took.
  bool walk(const Rungs& rungs, Verdict wanted, Interval window, int& position) {
    const bool sat = wanted == Verdict::Sat;
    for (int stride = 1; window.size() > 0; stride *= sat ? 2 : 1) {
      position = static_cast<int>(window.nearest(position));
      const Fit fit = probe(rungs.at(position), wanted);
      if (fit == Fit::Taken) return true;
      const bool upward = (fit == Fit::TooEasy) != sat;
      (upward ? window.low : window.high) = position + (upward ? 1 : -1);
      position += upward ? stride : -stride;
    }
    return false;
  }

  Fit probe(const BenchQuery& query, Verdict wanted) {
    if (stopped()) fail("interrupted; 'bnnbench merge' lists the instances found so far");
    const auto [known, is_new] = fits_.emplace(query_id(query.loaded), Fit::TooEasy);
    if (!is_new) return known->second;
    const Answer answer = answer_of(query, wanted == Verdict::Sat);
    if (answer.verdict != wanted) {
      fits_.erase(known);
      return Fit::TooHard;
    }
    const Circuit circuit = compile(query.loaded.query);
    if (is_constant(circuit)) return Fit::TooEasy;
    const Attempt attempt = attempt_query(contender_, query.loaded.query, limits_);
    const std::string name = instance_name(query, *contender_.variant, options_);
    Row result = result_row({{"answer", wanted == Verdict::Sat ? "sat" : "unsat"}}, contender_,
                            limits_, attempt);
    if (result["status"] == "wrong" || result["status"] == "error") {
      fail("'{}' failed on {}: {}", contender_.command, name, result["note"]);
    }
    const bool solved = attempt.status == Attempt::Status::Solved;
    if (attempt.seconds < least_seconds_) return Fit::TooEasy;
    if (!solved && !open_ended_) return known->second = Fit::TooHard;
    if (!formulas_.insert(attempt.formula_sha256).second) return Fit::TooEasy;

    const Row instance = family_.add(query, circuit, answer, *contender_.variant, options_);
    family_.runs().put(run_key(instance, contender_),
                       result_row(instance, contender_, limits_, attempt));
    fmt::print(stderr, "{}: {}, {}{:.2f} s\n", name, cell(instance, "answer"),
               solved ? "" : "over ", attempt.seconds);
    return Fit::Taken;
  }

  Family family_;
  InstanceOptions options_;
  Contender contender_;
  RunLimits limits_;
  double least_seconds_ = 0;
  bool open_ended_ = false;
  int unsat_start_ = 0;              // the rung that suited the last input
  std::map<std::string, Fit> fits_;  // a rung that was taken counts as too easy from then on
  std::set<std::string> formulas_;
};

ExitCode run_ladder(const Arguments& arguments) {
  std::int64_t sat = arguments.integer("sat", 0, 1 << 20).value_or(0);
  std::int64_t unsat = arguments.integer("unsat", 0, 1 << 20).value_or(0);
  if (sat + unsat == 0) fail("--sat and --unsat are missing; say how many instances you want");
  const std::vector<QuerySeries> inputs = read_series(arguments, kLadderRadii);
  Ladder ladder(arguments);
  // Each round draws new masks, and takes at most one instance of each kind from each input.
  std::uint64_t seed = arguments.integer("seed", 0, 1LL << 62).value_or(0);
  for (int idle_rounds = 0; sat + unsat > 0 && idle_rounds < kMostIdleRounds;) {
    const std::int64_t wanted = sat + unsat;
    for (std::size_t i = 0; i < inputs.size() && sat + unsat > 0; ++i) {
      const Rungs rungs(inputs[i], seed++);
      if (unsat > 0 && ladder.add_unsat(rungs)) --unsat;
      if (sat > 0 && ladder.add_sat(rungs)) --sat;
    }
    idle_rounds = sat + unsat == wanted ? idle_rounds + 1 : 0;
  }
  make_folder(ladder.family().folder());
  ladder.family().publish();
  publish_results(ladder.family());
  if (sat + unsat > 0) {
    fail(
        "{} sat and {} unsat instances are still missing; give more images or radii, or a wider "
        "range of --seconds",
        sat, unsat);
  }
  return ExitCode::Success;
}

}  // namespace

Command ladder_command() {
  OptionGroup ladder{
      "Ladder",
      {{"folder,o", "DIR", "the family's folder"},
       {"sat", "N", "how many satisfiable instances"},
       {"unsat", "N", "how many unsatisfiable instances"},
       {"seconds", "LOW:HIGH", "the solver's time on each; with LOW: alone, it is stopped at LOW"},
       solver_option(false),
       {"seed", "N", "for the masks (default: 0)"},
       limit_options()[1],
       limit_options()[2],
       per_class_option()}};
  for (const auto& options : {variant_options(), instance_options()}) {
    ladder.options.insert(ladder.options.end(), options.begin(), options.end());
  }
  return {
      "ladder",
      "(MODEL.onnx [SPEC] | LIST.csv) -o DIR --solver COMMAND --seconds LOW:HIGH --sat N --unsat N",
      fmt::format("Pick radii (default: {}) and masks that give a solver the hardness you ask for.",
                  kLadderRadii),
      1,
      2,
      {ladder, bench_query_options()},
      run_ladder};
}

}  // namespace bnn
