// Inequalities as OPB, and cutting-planes proofs in version 1.2 of VeriPB's format. The formula's
// variables are x1, x2, ...; those of a circuit or its CNF y1, y2, ...; and any others z1, z2, ...
#pragma once

#include <cstdint>
#include <vector>

#include "formats/stream/output.hpp"
#include "lib/proof/derive/prover.hpp"

namespace bnn {

class InequalityText {
 public:
  explicit InequalityText(ByteSink& sink);

  void put(std::string_view text);
  // Each of these ends in a blank.
  void put(std::int64_t number);
  void put(pb::Literal literal);
  void put(const pb::Inequality& inequality);
  void flush();

  std::uint32_t formula_variables = UINT32_MAX;
  std::vector<std::int32_t> circuit_numbers;  // of the variables after those; 0 for none

 private:
  char* room(std::size_t bytes);

  ByteSink& sink_;
  std::vector<char> buffer_;
  std::size_t used_ = 0;
};

struct OpbSize {
  std::uint32_t variables = 0;
  pb::Id inequalities = 0;
};

// The plain translation of the query. The header needs its size, from an earlier translation.
void write_network_opb(const Query& query, const LogitWindows& windows, OpbSize size,
                       ByteSink& sink);
void write_network_opb(const Query& query, const LogitWindows& windows, ByteSink& sink);

class VeriPbWriter final : public proof::ProofSink {
 public:
  explicit VeriPbWriter(ByteSink& sink) : text_(sink) {}

  void start(const pb::Outline& formula) override;
  void name(Var variable, std::int32_t number) override;
  void rup(const pb::Inequality& inequality) override;
  void red(const pb::Inequality& inequality, pb::Literal witness) override;
  void pol(std::span<const pb::Operation> operations) override;
  void erase(std::span<const pb::Id> ids) override;
  void contradiction(pb::Id id) override;
  // After the last step.
  void flush() { text_.flush(); }
  OpbSize formula_size() const { return formula_size_; }

 private:
  OpbSize formula_size_;
  InequalityText text_;
};

}  // namespace bnn
