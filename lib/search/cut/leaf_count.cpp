// Dynamic programming over the inputs, on the weight that each open gate has lost so far.
#include "lib/search/cut/leaf_count.hpp"

#include <map>

namespace bnn::search {
namespace {

constexpr double kMostTableEntries = 4096;

// A true gate that is not yet justified. Its slack is a digit of the table's key.
struct OpenGate {
  std::int64_t slack = 0, place = 0;
  std::int64_t at_risk = 0;  // the weight of the operands that the table has yet to take in
};

struct OpenOperand {
  int gate = 0;
  Term term;
};

class LeafTable {
 public:
  LeafTable(const SlackTables& tables, const Slacks& state) : tables_(tables), state_(state) {}

  bool find_gates(Effort& effort) {
    double entries = 1, keys = 1;
    std::int64_t key = 0;
    for (const GateRow& row : tables_.rows) {
      for (const Gate& gate : row.gates) {
        const std::optional<bool> holds = tables_.value(state_, Lit(gate.out));
        if (!holds || tables_.is_justified(state_, Lit(gate.out) ^ !*holds)) continue;
        OpenGate open{*holds ? row.sum.total - gate.bound : gate.bound - 1,
                      static_cast<std::int64_t>(keys)};
        for (Term term : row.sum.terms) {
          term.lit = term.lit ^ !*holds;
          const std::optional<bool> known = tables_.value(state_, term.lit);
          if (known == false) open.slack -= term.weight;
          if (known) continue;
          open.at_risk += term.weight;
          operands_.emplace(term.lit.var(), OpenOperand{static_cast<int>(gates_.size()), term});
        }
        effort += 30 * std::ssize(row.sum.terms);
        open.slack = std::min(open.slack, open.at_risk);
        entries *= static_cast<double>(std::min(open.at_risk - open.slack, open.slack) + 1);
        keys *= static_cast<double>(open.slack + 1);
        if (entries > kMostTableEntries || keys > 0x1p52) return false;
        key += open.slack * open.place;
        gates_.push_back(open);
      }
    }
    table_ = {{key, 1}};
    return true;
  }

  // Takes in variables that have these ways to be set: how many of the first hold, and a weight.
  void add(std::span<const Var> variables, const std::vector<std::pair<int, std::int64_t>>& ways,
           Effort& effort) {
    const auto first = operands_.lower_bound(variables.front()),
               last = operands_.upper_bound(variables.back());
    if (first == last) {
      std::int64_t total = 0;
      for (const auto& way : ways) total += way.second;
      if (total != 1) factor_ *= total;
      return;
    }
    for (auto entry = first; entry != last; ++entry)
      gates_[entry->second.gate].at_risk -= entry->second.term.weight;
    std::map<std::int64_t, BigCount> next;
    for (const auto& [holding, weight] : ways) {
      std::vector<std::int64_t> losses(gates_.size());
      for (auto entry = first; entry != last; ++entry) {
        const auto& [gate, term] = entry->second;
        const bool is_set = term.lit.var().number - variables.front().number < holding;
        if (is_set == term.lit.negated()) losses[gate] += term.weight;
      }
      for (const auto& [key, count] : table_) {
        if (const std::optional<std::int64_t> after = key_after(key, losses))
          next[*after] += count * weight;
      }
      effort += 100 * (std::ssize(table_) + 1);
    }
    table_ = std::move(next);
  }

  BigCount total() const {
    BigCount sum = 0;
    for (const auto& entry : table_) sum += entry.second;
    return sum * factor_;
  }

 private:
  // Slack beyond what can still be lost makes no difference.
  std::optional<std::int64_t> key_after(std::int64_t key,
                                        const std::vector<std::int64_t>& losses) const {
    std::int64_t after = 0;
    for (std::size_t i = 0; i < gates_.size(); ++i) {
      const std::int64_t slack = key / gates_[i].place % (gates_[i].slack + 1) - losses[i];
      if (slack < 0) return std::nullopt;
      after += std::min(slack, gates_[i].at_risk) * gates_[i].place;
    }
    return after;
  }

  const SlackTables& tables_;
  const Slacks& state_;
  std::vector<OpenGate> gates_;
  std::multimap<Var, OpenOperand> operands_;
  std::map<std::int64_t, BigCount> table_;
  BigCount factor_ = 1;
};

}  // namespace

std::optional<BigCount> count_below(const Circuit& circuit, const SlackTables& tables,
                                    const Slacks& state, Weighing weighing, Effort& effort) {
  LeafTable table(tables, state);
  if (!table.find_gates(effort)) return std::nullopt;
  std::vector<std::pair<int, std::int64_t>> ways;
  const auto add = [&](std::span<const Var> variables, const auto& weight_of) {
    const auto value = [&](int i) { return tables.value(state, Lit(variables[i])); };
    ways.clear();
    for (int holding = 0; holding <= variables.size(); ++holding) {
      if ((holding == 0 || value(holding - 1) != false) &&
          (holding == variables.size() || value(holding) != true))
        ways.emplace_back(holding, weight_of(holding));
    }
    table.add(variables, ways, effort);
  };
  for (const Choice& choice : circuit.legend.choices) {
    if (choice.is_binary()) {
      for (const Var& bit : choice.variables) add({&bit, 1}, [](int) { return 1; });
    } else {
      add(choice.variables,
          [&](int cell) { return weighing == Weighing::Once ? 1 : choice.cell(cell).size(); });
    }
    effort += 20 * std::ssize(choice.variables);
  }
  return table.total();
}

}  // namespace bnn::search
