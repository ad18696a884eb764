#include "lib/sat/clause_feed.hpp"

#include <fmt/core.h>

namespace bnn::search {
namespace {

constexpr std::int64_t kMostClauses = 50'000'000;  // several gigabytes in a solver

class Feed : public ClauseSink {
 public:
  struct Ended {};

  Feed(const Stop& stop, const std::function<void(int)>& add) : stop_(stop), add_(add) {}

  void add(std::span<const Lit> clause) override {
    if (++count_ > kMostClauses || (count_ % 4096 == 0 && stop_())) throw Ended();
    for (const Lit lit : clause) add_(lit.dimacs());
    add_(0);
  }

 private:
  const Stop& stop_;
  const std::function<void(int)>& add_;
  std::int64_t count_ = 0;
};

}  // namespace

std::optional<Finding> feed_clauses(const Circuit& circuit, Encoding encoding, const Stop& stop,
                                    const std::function<void(int)>& add) {
  try {
    Feed feed(stop, add);
    encode(circuit, encoding, feed);
    return std::nullopt;
  } catch (const Feed::Ended&) {
    if (stop()) return Finding{};
    return Finding{.kind = Finding::Kind::GaveUp,
                   .note = fmt::format("the formula has over {} clauses, too many for the embedded "
                                       "solver; narrow the query or use another engine",
                                       kMostClauses)};
  }
}

std::vector<Var> free_variables(const Legend& legend) {
  std::vector<Var> variables;
  for (const Choice& choice : legend.choices) {
    variables.insert(variables.end(), choice.variables.begin(), choice.variables.end());
  }
  for (const Edge& edge : legend.edges) variables.push_back(edge.variable);
  return variables;
}

Finding found_by_solver(std::shared_ptr<const Circuit> circuit, const char* source,
                        const std::function<bool(Var)>& holds) {
  Finding finding{.kind = Finding::Kind::Found, .source = source, .circuit = std::move(circuit)};
  for (const Var var : free_variables(finding.circuit->legend)) {
    finding.assignment.set(Lit(var) ^ !holds(var));
  }
  return finding;
}

}  // namespace bnn::search
