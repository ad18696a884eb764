#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "formats/stream/output.hpp"

struct evp_md_ctx_st;

namespace bnn {

class Digest : public ByteSink {
 public:
  enum class Kind { Sha256, Md5 };

  explicit Digest(Kind kind = Kind::Sha256);

  void write(std::string_view bytes) override;
  // In lower-case hexadecimal; ends the digest.
  std::string finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string sha256(std::string_view bytes);

}  // namespace bnn
