#include "lib/proof/produce/case_split.hpp"

#include "lib/region/space.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "lib/base/control.hpp"

namespace bnn::proof {
namespace {

constexpr std::size_t kMostFreeVariables = 5000;  // the splits recurse this deep

}  // namespace

CaseSplit::CaseSplit(const Circuit& circuit, const Stage& first_stage)
    : circuit_(circuit),
      variables_(first_stage.inputs),
      rules_(variables_.size()),
      completes_(variables_.size()) {
  for (std::size_t index = 0; index < first_stage.assertions.size(); ++index) {
    const std::span<const Lit> clause = first_stage.assertions[index];
    const std::int32_t last = std::max_element(clause.begin(), clause.end())->var().number;
    if (last >= std::ssize(variables_)) continue;
    Rule rule{{first_stage.assertions.id(index), Cube(variables_.size())},
              {clause.begin(), clause.end()}};
    for (const Lit lit : clause) rule.lemma.cube.toggle(~lit);
    rules_[last].push_back(std::move(rule));
  }
  if (!circuit.budget) return;
  std::map<int, std::vector<const Choice*>> by_input;
  for (const Choice& choice : circuit.legend.choices) by_input[choice.input].push_back(&choice);
  for (const auto& entry : by_input) {
    std::ptrdiff_t last = -1;
    for (const Choice* choice : entry.second) {
      for (const Var var : choice->variables) {
        const auto found = std::lower_bound(variables_.begin(), variables_.end(), var);
        if (found != variables_.end() && *found == var) {
          last = std::max(last, found - variables_.begin());
        }
      }
    }
    if (last >= 0) completes_[last] = entry.second;
  }
}

const Lemma* CaseSplit::ruled_out(const Cube& cube, int depth) const {
  for (const Rule& rule : rules_[depth]) {
    const auto is_false = [&](Lit lit) { return cube.has(~lit); };
    if (std::all_of(rule.clause.begin(), rule.clause.end(), is_false)) return &rule.lemma;
  }
  return nullptr;
}

std::optional<double> CaseSplit::count() const {
  // Elsewhere the count is only an upper bound, which could be far off.
  if (circuit_.budget && circuit_.pairs) return std::nullopt;
  const auto space = make_space({std::shared_ptr<void>(), &circuit_});
  return CostScale(*space).unit == 1 ? std::optional(point_count(*space)) : std::nullopt;
}

struct CaseSplit::Lister {
  const CaseSplit& split;
  std::size_t most;
  Cube cube;
  Assignment assignment;
  std::vector<Cube> cases;
  // Dead ends are not cases, but take time too.
  std::int64_t visits_left =
      std::min<std::int64_t>(1 << 28, (most + 2) * 4 * (split.variables_.size() + 1));

  bool gave_up() const { return cases.size() > most || visits_left < 0; }

  std::int64_t cost_of(const std::vector<const Choice*>& choices) const {
    if (choices.size() != (split.circuit_.pairs ? 2 : 1)) return 0;
    const auto cell_of = [&](const Choice* choice) {
      return choice->cell(choice->state_in(assignment));
    };
    const InputValue origin = choices.front()->origin;
    const Interval from = choices.size() == 2 ? cell_of(choices.front()) : Interval{origin, origin};
    const Interval to = cell_of(choices.back());
    return change_cost(split.circuit_.norm, gap_between(from, to));
  }

  void visit(int depth, std::int64_t cost) {
    if (depth == std::ssize(split.variables_)) return cases.push_back(cube);
    if (--visits_left % 4096 == 0) throw_if_stopped();
    for (const bool negated : {true, false}) {
      const Lit lit = Lit(Var{depth}) ^ negated;
      cube.toggle(lit);
      assignment.set(Lit(split.variables_[depth]) ^ negated);
      if (!gave_up() && split.ruled_out(cube, depth) == nullptr) {
        const Circuit& circuit = split.circuit_;
        const auto total = combine_costs(circuit.norm, cost, cost_of(split.completes_[depth]));
        if (!circuit.budget || total <= circuit.budget->limit) visit(depth + 1, total);
      }
      cube.toggle(lit);
    }
  }
};

CaseSplit::Cases CaseSplit::list(std::size_t most) const {
  if (variables_.size() > kMostFreeVariables) return {};
  Lister lister{*this, most, Cube(variables_.size())};
  lister.visit(0, 0);
  const bool complete = !lister.gave_up();
  return {std::move(lister.cases), complete};
}

struct CaseSplit::Resolver {
  const CaseSplit& split;
  std::span<const Cube> all_cases;
  const std::function<const Lemma&(std::size_t)>& lemma_of;
  ClauseId& last_id;
  LratSink& sink;
  ClauseId first_own_id = last_id + 1;
  Cube cube = Cube(split.variables_.size());
  std::set<ClauseId> kept_ids;
  ClauseList kept;

  // A lemma that rules out the current cube; none if part of it lies past the budget.
  std::optional<Lemma> close(std::span<const Cube> cases, int depth) {
    if (depth == std::ssize(split.variables_)) return lemma_of(cases.data() - all_cases.data());
    const Lit lit(Var{depth});
    const std::size_t false_cases =
        std::partition_point(cases.begin(), cases.end(),
                             [&](const Cube& point) { return point.has(~lit); }) -
        cases.begin();
    std::optional<Lemma> low = close_under(~lit, cases.first(false_cases));
    if (low && !low->cube.has(~lit)) return low;
    std::optional<Lemma> high = close_under(lit, cases.subspan(false_cases));
    if (high && !high->cube.has(lit)) return high;
    if (low && high) return resolvent(std::move(*low), *high, lit);
    if (const std::optional<Lemma>& alone = low ? low : high) {
      if (kept_ids.insert(alone->id).second) {
        kept.add(alone->id, alone->cube.negation(split.variables_));
      }
    }
    return std::nullopt;
  }

  std::optional<Lemma> close_under(Lit lit, std::span<const Cube> cases) {
    const int depth = lit.var().number;
    std::optional<Lemma> lemma;
    cube.toggle(lit);
    if (const Lemma* rule = split.ruled_out(cube, depth)) {
      lemma = *rule;
    } else if (!cases.empty() || !split.circuit_.budget) {
      lemma = close(cases, depth + 1);
    }
    cube.toggle(lit);
    return lemma;
  }

  Lemma resolvent(Lemma low, const Lemma& high, Lit pivot) {
    throw_if_stopped();
    const std::vector<ClauseId> parents = {low.id, high.id};
    low.cube.toggle(~pivot);
    for (Var var; var < pivot.var(); ++var.number) {
      for (const Lit lit : {Lit(var), ~Lit(var)}) {
        if (high.cube.has(lit) && !low.cube.has(lit)) low.cube.toggle(lit);
      }
    }
    low.id = ++last_id;
    const std::vector<std::int32_t> clause = to_dimacs(low.cube.negation(split.variables_));
    sink.derive(low.id, clause, parents);
    std::vector<ClauseId> spent = parents;
    std::erase_if(spent, [&](ClauseId id) { return id < first_own_id || clause.empty(); });
    sink.erase(spent);
    return low;
  }
};

std::optional<ClauseList> CaseSplit::resolve(
    std::span<const Cube> cases, const std::function<const Lemma&(std::size_t)>& lemma_of,
    ClauseId& last_id, LratSink& sink) const {
  Resolver resolver{*this, cases, lemma_of, last_id, sink};
  if (resolver.close(cases, 0)) return std::nullopt;
  return std::move(resolver.kept);
}

}  // namespace bnn::proof
