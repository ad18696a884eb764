// A depth-first search that branches on gates as readily as on inputs.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "lib/search/cut/gains.hpp"
#include "lib/search/cut/leaf_count.hpp"
#include "lib/search/cut/nogoods.hpp"
#include "lib/search/cut/reach.hpp"
#include "lib/search/cut/refutation_log.hpp"

namespace bnn::search {

// What all trees on one circuit share.
struct CutProblem {
  // With a weighing, trees count the witnesses and stop at none.
  CutProblem(const Circuit& of, std::optional<Weighing> counting);
  CutProblem(const CutProblem&) = delete;
  CutProblem& operator=(const CutProblem&) = delete;

  const Circuit& circuit;
  std::optional<Weighing> weighing;
  std::vector<GateRow> rows;
  FirstLayer first_layer;
  SlackTables tables;
  std::vector<float> stakes;
  Nogoods nogoods;  // grows only between the trees' turns
};

class Tree {
 public:
  // The whole search. A tree with a log must not be split.
  explicit Tree(const CutProblem& problem, RefutationLog* log = nullptr);

  // A witness, where it meets one. What is not needed of the effort is lost.
  std::optional<Assignment> advance(Effort effort);

  // Hands over the open branch nearest the root; null if there is only one.
  std::unique_ptr<Tree> split();

  bool is_done() const { return open_ == 0; }
  // Of the whole search, if every two sibling branches were equally large.
  double share_left() const;
  Effort spent() const { return spent_; }
  const BigCount& count() const { return count_; }
  std::size_t bytes() const;
  // Those that the problem does not have yet.
  Nogoods& new_nogoods() { return new_nogoods_; }

 private:
  struct Node {
    Slacks state;
    std::vector<float> multipliers;
    // The first branch is a decision. The second follows from that one's refutation.
    std::size_t decisions = 0;
    double share = 1;
    bool was_rounded = false;
  };

  Tree(const CutProblem& problem, Node root);
  Node& top() { return nodes_[open_ - 1]; }

  std::optional<Assignment> expand();
  bool is_refuted();
  bool is_refuted_by(const Reach::Refutation& refutation);
  bool remember_refusal();

  void close();
  bool try_both(Lit lit);
  void look_ahead();
  void branch_on(Lit lit);
  void branch(Lit lit);
  std::optional<Assignment> find_inputs(bool is_last_chance);
  std::optional<Assignment> witness_at(const Slacks& state,
                                       const std::vector<std::int64_t>& states);

  const CutProblem& problem_;
  const SlackTables& tables_;
  RefutationLog* log_ = nullptr;
  std::vector<Node> nodes_;  // those past `open_` only keep their memory
  std::size_t open_ = 1;
  std::vector<Lit> decisions_;
  Effort spent_ = 0;
  BigCount count_;

  Reach reach_;
  Nogoods new_nogoods_;
  Gains gains_;
  std::array<Slacks, 2> tried_, chosen_;  // with a literal true, and false
  std::vector<int> queue_;
};

}  // namespace bnn::search
