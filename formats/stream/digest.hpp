#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "formats/stream/output.hpp"

namespace bnn {

class Digest : public ByteSink {
 public:
  enum class Kind { Sha256, Md5 };

  explicit Digest(Kind kind = Kind::Sha256);
  ~Digest() override;

  void write(std::string_view bytes) override;
  // In lower-case hexadecimal; ends the digest.
  std::string finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

std::string sha256(std::string_view bytes);

}  // namespace bnn
