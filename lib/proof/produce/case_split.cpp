#include "lib/proof/produce/case_split.hpp"

#include <algorithm>
#include <set>

#include "lib/base/control.hpp"
#include "lib/region/settings.hpp"
#include "lib/region/space.hpp"

namespace bnn::proof {
namespace {

constexpr std::size_t kMostFreeVariables = 5000;  // the splits recurse this deep

}  // namespace

CaseSplit::CaseSplit(const Circuit& circuit, const Stage& first_stage)
    : circuit_(circuit), variables_(first_stage.inputs), rules_(variables_.size()) {
  for (std::size_t index = 0; index < first_stage.assertions.size(); ++index) {
    const std::span<const Lit> clause = first_stage.assertions[index];
    const std::int32_t last = std::max_element(clause.begin(), clause.end())->var().number;
    if (last >= std::ssize(variables_)) continue;
    Rule rule{{first_stage.assertions.id(index), Cube(variables_.size())},
              {clause.begin(), clause.end()}};
    for (const Lit lit : clause) rule.lemma.cube.toggle(~lit);
    rules_[last].push_back(std::move(rule));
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

std::optional<Cube> CaseSplit::case_of(const Assignment& assignment) const {
  Cube cube(variables_.size());
  for (int depth = 0; depth < std::ssize(variables_); ++depth) {
    cube.toggle(Lit(Var{depth}) ^ !assignment.holds(Lit(variables_[depth])));
    if (ruled_out(cube, depth) != nullptr) return std::nullopt;
  }
  return cube;
}

CaseSplit::Cases CaseSplit::list(std::size_t most) const {
  if (variables_.size() > kMostFreeVariables) return {};
  Settings settings(circuit_, variables_);
  Cases cases;
  // Dead ends are not cases, but take time too.
  std::size_t dead_ends_left = (std::size_t{1} << 26) / (variables_.size() + 1);
  do {
    throw_if_stopped();
    std::optional<Cube> cube = case_of(settings.assignment());
    if (cube) cases.cubes.push_back(std::move(*cube));
    if (cases.cubes.size() > most || (!cube && --dead_ends_left == 0)) return cases;
  } while (settings.next());
  cases.complete = settings.has_seen_all();
  // Settings that differ only in variables that no clause reads are one case.
  std::ranges::sort(cases.cubes, &Cube::precedes);
  cases.cubes.erase(std::unique(cases.cubes.begin(), cases.cubes.end()), cases.cubes.end());
  return cases;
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
