// Finds instances of a wanted hardness. On a given network the low rungs are unsatisfiable and get
// harder upward; the high ones are satisfiable and tend to get easier upward. The engines tell
// which is which. A recipe's rungs all have one answer, and get harder upward. The solver's time
// steers the walk. Each probe is kept in a journal, so a repeated command takes the same steps at
// once.
#include <algorithm>
#include <cstdio>
#include <set>

#include "formats/stream/digest.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/control.hpp"
#include "lib/base/error.hpp"
#include "lib/compile/compile.hpp"
#include "tools/bnnbench/commands.hpp"
#include "tools/bnnbench/recipe_queries.hpp"
#include "tools/bnnbench/rungs.hpp"

namespace bnn {

namespace {

constexpr const char* kLadderRadii = "1,2,3,4,6,8,12,16";
constexpr int kMostIdleRounds = 3;
// Under this share of the least time, a rung is so easy that the next ones can be skipped.
constexpr double kFarTooEasy = 1.0 / 16;

class Ladder {
 public:
  Ladder(const Arguments& arguments, const BenchQuery& any)
      : family_(output_folder(arguments)),
        options_(read_instance_options(arguments)),
        is_recipe_(any.known) {
    const auto command = arguments.text("solver");
    if (!command) fail("--solver is missing; give the command whose times count");
    const std::vector<Variant> variants = read_variants(arguments, any.loaded.query);
    if (variants.size() > 1) fail("a ladder has one --format, one --encoding and one --shuffle");
    contender_ = {.name = *command, .command = *command, .variant = variants.front()};
    limits_ = read_limits(arguments);
    read_seconds(arguments.text("seconds").value_or(""));
  }

  const Family& family() const { return family_; }

  // Puts the satisfiable end on top.
  void orient(Rungs& rungs) const {
    if (!is_recipe_ && has_answer(rungs.at(0), true) &&
        !has_answer(rungs.at(rungs.size() - 1), true))
      rungs.reverse();
  }

  bool add(const Rungs& rungs, bool sat) {
    const int top = rungs.size() - 1;
    if (sat && !is_recipe_) {
      int low = 0;
      for (int end = top + 1; low < end;) {
        const int middle = (low + end) / 2;
        if (has_answer(rungs.at(middle), true)) {
          end = middle;
        } else {
          low = middle + 1;
        }
      }
      return walk(rungs, sat, {low, top}, low);
    }
    int position = start_;
    const bool found = walk(rungs, sat, {0, top}, position);
    if (found) start_ = position;
    return found;
  }

 private:
  enum class Fit { FarTooEasy, TooEasy, Taken, TooHard };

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

  Row remembered(const std::string& question, const std::function<Row()>& measure) const {
    const Journal probes(family_.folder() / "journal/probes");
    const std::string key = sha256(question).substr(0, 24);
    if (std::optional<Row> row = probes.find(key)) {
      row->erase("version");
      return *row;
    }
    Row row = measure();
    if (stopped()) fail("interrupted; the same command resumes");
    probes.put(key, row);
    return row;
  }

  // Witnesses are found fast or hardly at all, so looking for one gets a tenth of the time.
  bool has_answer(const BenchQuery& query, bool sat) const {
    if (is_recipe_) return true;
    const double seconds = options_.answer_seconds / (sat ? 10 : 1);
    const Row row = remembered(fmt::format("{} {}", query_id(query.loaded), seconds), [&] {
      const Control control({.seconds = seconds});
      return answer_cells(solve(query.loaded.query));
    });
    return cell(row, "answer") == (sat ? "sat" : "unsat");
  }

  // Narrows the window from `position` on, and leaves that on the rung that it took.
  bool walk(const Rungs& rungs, bool sat, Interval window, int& position) {
    const bool harder_upward = is_recipe_ || !sat;
    for (std::int64_t stride = 1; window.size() > 0;) {
      position = static_cast<int>(window.nearest(position));
      const Fit fit = probe(rungs.at(position), sat);
      if (fit == Fit::Taken) return true;
      const bool upward = (fit == Fit::TooHard) != harder_upward;
      (upward ? window.low : window.high) = position + (upward ? 1 : -1);
      const std::int64_t middle = (window.low + window.high) / 2;
      if (fit == Fit::TooEasy) stride = 1;
      position = static_cast<int>(upward ? std::min(position + stride, middle) : middle);
      stride = std::min(2 * stride, window.size());
    }
    return false;
  }

  // Empty but for its status where folding has settled the query.
  Row run_solver(const BenchQuery& query, const std::string& name, bool sat) const {
    if (is_constant(compile(query.loaded.query))) return {{"status", "constant"}};
    const Attempt attempt = attempt_query(contender_, query.loaded.query, limits_);
    Row instance =
        query.known ? answer_cells(*query.known) : Row{{"answer", sat ? "sat" : "unsat"}};
    instance.insert({{"file", name}, {"query", query_id(query.loaded)}});
    Row run = result_row(instance, contender_, limits_, attempt);
    if (run["status"] == "wrong" || run["status"] == "error")
      fail("'{}' failed on {}: {}", contender_.command, name, run["note"]);
    run["formula"] = attempt.formula_sha256;
    return run;
  }

  Fit probe(const BenchQuery& query, bool sat) {
    const std::string name = instance_name(query, *contender_.variant, options_);
    const auto say = [&](Fit fit, const std::string& text) {
      if (shown_.emplace(name, sat).second) fmt::print(stderr, "{}: {}\n", name, text);
      return fit;
    };
    const char* wanted = sat ? "sat" : "unsat";
    if (!has_answer(query, sat))
      return say(Fit::TooHard, fmt::format("not found {} by the engines", wanted));
    Row run = remembered(fmt::format("{} {} {} {} {}", name, limits_.seconds, limits_.cpu_clock,
                                     limits_.mebibytes, contender_.command),
                         [&] { return run_solver(query, name, sat); });
    if (run["status"] == "constant") return say(Fit::FarTooEasy, "folds to a constant");
    const double seconds = cell_value(run, "seconds");
    const bool solved = run["status"] == "solved";
    const std::string time = fmt::format("{}, {}{:.2f} s", wanted, solved ? "" : "over ", seconds);
    if (seconds < least_seconds_)
      return say(seconds < kFarTooEasy * least_seconds_ ? Fit::FarTooEasy : Fit::TooEasy,
                 time + ", too easy");
    if (!solved && !open_ended_) return say(Fit::TooHard, time + ", too hard");
    if (!formulas_.insert(run["formula"]).second)
      return say(Fit::TooEasy, "a formula that was taken before");

    if (!family_.has(name, options_)) {
      const Circuit circuit = compile(query.loaded.query);
      // The engines have answered within their limit once, and must not just miss it now.
      const double allowed = options_.answer_seconds * (is_recipe_ ? 1 : 2);
      family_.add(query, circuit, assess(query, circuit, allowed, 1), *contender_.variant,
                  options_);
    }
    family_.runs().put(run_key(run, contender_), run);
    return say(Fit::Taken, time + ", taken");
  }

  Family family_;
  InstanceOptions options_;
  bool is_recipe_;
  Contender contender_;
  RunLimits limits_;
  double least_seconds_ = 0;
  bool open_ended_ = false;
  int start_ = 0;  // the rung that suited the last input
  std::set<std::string> formulas_;
  std::set<std::pair<std::string, bool>> shown_;
};

// Unless --dial says, the radius or, for a recipe, the one dial that is a list.
std::string ladder_dial(const Arguments& arguments) {
  std::vector<std::string> lists;
  for (const auto& [name, texts] : arguments.options) {
    const QueryOption* option = find_option(name);
    const bool is_number = arguments.has("recipe")
                               ? recipe_named(*arguments.text("recipe")).defaults.contains(name)
                               : name == "epsilon" || (option != nullptr && is_dial(*option));
    if (is_number && dial_values(name, texts.back()).size() > 1) lists.push_back(name);
  }
  if (const auto dial = arguments.text("dial")) {
    if (std::ranges::count(lists, *dial) == 0)
      fail("--dial: give --{} a list of numbers", excerpt(*dial));
    return *dial;
  }
  if (!arguments.has("recipe")) return "epsilon";
  if (lists.size() != 1)
    fail("give one dial a list, such as --width 20-200:4, or pick one with --dial");
  return lists.front();
}

void refuse_unwanted(const BenchQuery& any, std::int64_t sat, std::int64_t unsat) {
  if (sat + unsat == 0) fail("--sat and --unsat are missing; say how many instances you want");
  if (any.known) {
    const bool is_unsat = any.known->verdict == Verdict::Unsat;
    if ((is_unsat ? sat : unsat) > 0)
      fail("the recipe {0} makes only {1} instances; ask for them with --{1}", any.recipe,
           is_unsat ? "unsat" : "sat");
  } else if (any.loaded.query.minimize || any.loaded.query.count != Count::No) {
    fail("a ladder is made of sat and unsat instances; drop --minimize and --count");
  }
}

ExitCode run_ladder(Arguments arguments) {
  std::int64_t sat = arguments.integer("sat", 0, 1 << 20).value_or(0);
  std::int64_t unsat = arguments.integer("unsat", 0, 1 << 20).value_or(0);
  std::uint64_t seed = arguments.integer("seed", 0, 1LL << 61).value_or(0);
  const std::string dial = ladder_dial(arguments);
  const bool is_recipe = arguments.has("recipe"), has_masks = !is_recipe && dial == "epsilon";
  const SeriesPlan plan{dial, has_masks ? kLadderRadii : ""};
  std::vector<QuerySeries> inputs = read_series(arguments, plan);
  const BenchQuery any = inputs.at(0).at(0)();
  refuse_unwanted(any, sat, unsat);
  Ladder ladder(arguments, any);
  // Each round draws new masks or networks, and takes at most one instance of each kind from each
  // input.
  for (int idle_rounds = 0; sat + unsat > 0 && idle_rounds < kMostIdleRounds;) {
    const std::int64_t wanted = sat + unsat;
    if (is_recipe) {
      arguments.options["seed"] = {std::to_string(seed++)};
      inputs = read_series(arguments, plan);
    }
    for (std::size_t i = 0; i < inputs.size() && sat + unsat > 0; ++i) {
      Rungs rungs = has_masks ? Rungs(inputs[i], seed++) : Rungs(inputs[i]);
      if (!has_masks) ladder.orient(rungs);
      if (unsat > 0 && ladder.add(rungs, false)) --unsat;
      if (sat > 0 && ladder.add(rungs, true)) --sat;
    }
    idle_rounds = sat + unsat == wanted ? idle_rounds + 1 : 0;
  }
  make_folder(ladder.family().folder());
  ladder.family().publish();
  publish_results(ladder.family());
  if (sat + unsat > 0) {
    fail(
        "{} sat and {} unsat instances are still missing; give more images or rungs, or a wider "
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
       {"dial", "NAME",
        fmt::format(
            "the option whose list gives the rungs. By default it is a recipe's one list, or "
            "else epsilon ({}) with masks between the radii",
            kLadderRadii)},
       per_class_option()}};
  for (const auto& options : {limit_options(), variant_options(), instance_options()}) {
    std::ranges::copy_if(options, std::back_inserter(ladder.options),
                         [](const Option& option) { return option.name != "time-limit"; });
  }
  return {"ladder",
          "(MODEL.onnx [SPEC] | LIST.csv | --recipe NAME) -o DIR --solver COMMAND --seconds "
          "LOW:HIGH --sat N --unsat N",
          "Turn a dial until a solver takes as long as you ask. The same command resumes.",
          0,
          2,
          {ladder, recipe_options(), bench_query_options()},
          run_ladder};
}

}  // namespace bnn
