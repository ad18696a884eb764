#include "lib/proof/produce/stages.hpp"

#include <algorithm>

#include "lib/base/control.hpp"

namespace bnn::proof {
namespace {

constexpr std::int64_t kMostProofClauses = 100'000'000;
constexpr int kFree = -1;   // as the stage that defines a variable
constexpr int kNever = -2;  // as the last stage that reads it

struct Collector : ClauseSink {
  void add(std::span<const Lit> clause) override {
    const ClauseId id = formula.last_id() + 1;
    (id <= definitions ? formula.definitions : formula.assertions).add(id, clause);
  }

  EncodedCircuit formula;
  std::int64_t definitions = 0;
};

// Which clauses each stage has, and for which stages each variable lives.
struct Schedule {
  struct Members {
    std::vector<std::size_t> definitions, assertions;
    std::vector<Var> defined;
  };

  Schedule(const EncodedCircuit& formula, std::int32_t circuit_variables)
      : born(formula.variables + 1, kFree), last_read(formula.variables + 1, kNever) {
    date_variables(formula.definitions, circuit_variables);
    stages.resize(std::max(0, *std::max_element(born.begin(), born.end())) + 1);
    for (Var var{1}; var.number <= formula.variables; ++var.number) {
      (born[var.number] == kFree ? free : stages[born[var.number]].defined).push_back(var);
    }
    for (std::size_t index = 0; index < formula.definitions.size(); ++index) {
      const std::span<const Lit> clause = formula.definitions[index];
      const int stage = born[clause.front().var().number];
      if (stage != earliest_stage(clause)) continue;
      stages[stage].definitions.push_back(index);
      mark_read(clause, stage);
    }
    for (std::size_t index = 0; index < formula.assertions.size(); ++index) {
      const int stage = earliest_stage(formula.assertions[index]);
      stages[stage].assertions.push_back(index);
      mark_read(formula.assertions[index], stage);
    }
  }

  // A clause that comes after its variable's first use is redundant, and leaves its stage alone.
  void date_variables(const ClauseList& definitions, std::int32_t circuit_variables) {
    std::vector<bool> in_use(born.size());
    for (std::size_t index = 0; index < definitions.size(); ++index) {
      const std::int32_t head = definitions[index].front().var().number;
      if (in_use[head]) continue;
      born[head] = std::max(born[head], 0);
      for (const Lit lit : definitions[index].subspan(1)) {
        const std::int32_t read = lit.var().number;
        in_use[read] = true;
        born[head] = std::max(born[head], born[read] + (read <= circuit_variables ? 1 : 0));
      }
    }
  }

  int earliest_stage(std::span<const Lit> clause) const {
    int stage = 0;
    for (const Lit lit : clause) stage = std::max(stage, born[lit.var().number]);
    return stage;
  }

  void mark_read(std::span<const Lit> clause, int stage) {
    for (const Lit lit : clause) {
      last_read[lit.var().number] = std::max(last_read[lit.var().number], stage);
    }
  }

  std::vector<int> born, last_read;
  std::vector<Var> free;
  std::vector<Members> stages;
};

ClauseList renumbered(const ClauseList& all, std::span<const std::size_t> chosen,
                      std::span<const Var> local) {
  ClauseList list;
  std::vector<Lit> clause;
  for (const std::size_t index : chosen) {
    clause.clear();
    for (const Lit lit : all[index]) clause.push_back(Lit(local[lit.var().number]) ^ lit.negated());
    list.add(all.id(index), clause);
  }
  return list;
}

}  // namespace

EncodedCircuit encode_for_proof(const Circuit& circuit, Encoding encoding) {
  Collector collector;
  measure_and_encode(circuit, encoding, collector, kMostProofClauses, [&](const FormulaSize& size) {
    collector.formula.variables = size.variables;
    collector.definitions = size.definitions;
  });
  return std::move(collector.formula);
}

std::vector<Stage> cut_into_stages(const EncodedCircuit& formula, std::int32_t circuit_variables) {
  const Schedule schedule(formula, circuit_variables);
  std::vector<Var> live = schedule.free;
  std::erase_if(live, [&](Var var) { return schedule.last_read[var.number] == kNever; });
  std::vector<Var> local(formula.variables + 1);
  std::vector<Stage> stages;
  for (const Schedule::Members& members : schedule.stages) {
    throw_if_stopped();
    const int position = static_cast<int>(stages.size());
    Stage& stage = stages.emplace_back(Stage{live});
    live.insert(live.end(), members.defined.begin(), members.defined.end());
    for (const Var var : live) local[var.number] = Var{stage.variables++};
    stage.definitions = renumbered(formula.definitions, members.definitions, local);
    stage.assertions = renumbered(formula.assertions, members.assertions, local);
    std::erase_if(live, [&](Var var) { return schedule.last_read[var.number] <= position; });
    for (const Var var : live) stage.outputs.push_back(local[var.number]);
  }
  return stages;
}

}  // namespace bnn::proof
