#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/stream/output.hpp"

struct nettle_hash;

namespace bnn {

class Digest : public ByteSink {
 public:
  enum class Kind { Sha256, Md5 };

  explicit Digest(Kind kind = Kind::Sha256);

  void write(std::string_view bytes) override;
  // In lower-case hexadecimal; ends the digest.
  std::string finish();

 private:
  const nettle_hash* method_;
  std::vector<std::uint8_t> context_;
};

std::string sha256(std::string_view bytes);

}  // namespace bnn
