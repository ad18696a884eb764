#pragma once

#include <vector>

#include "formats/stream/output.hpp"
#include "lib/proof/check/lrat_sink.hpp"

namespace bnn {

// Binary is under half the size, and cake_lpr and lrat-trim read it. lrat-check reads only text.
enum class LratStyle { Binary, Text };

class LratWriter final : public proof::LratSink {
 public:
  LratWriter(ByteSink& sink, LratStyle style, proof::ClauseId formula_clauses);

  void derive(proof::ClauseId id, proof::Literals lemma, proof::ClauseIds hints) override;
  void erase(proof::ClauseIds ids) override;
  // After the last step.
  void flush();

 private:
  void put(std::string_view bytes);
  void put(std::span<const std::int32_t> numbers);

  ByteSink& sink_;
  bool binary_;
  proof::ClauseId last_id_;
  std::vector<char> buffer_;
  std::size_t used_ = 0;
};

}  // namespace bnn
