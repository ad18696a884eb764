#include "formats/stream/digest.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <array>

#include "lib/base/error.hpp"

namespace bnn {

Digest::Digest(Kind kind) : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  const EVP_MD* method = kind == Kind::Sha256 ? EVP_sha256() : EVP_md5();
  invariant(EVP_DigestInit_ex(context_.get(), method, nullptr) == 1);
}

void Digest::write(std::string_view bytes) {
  invariant(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) == 1);
}

std::string Digest::finish() {
  std::array<unsigned char, EVP_MAX_MD_SIZE> bytes{};
  unsigned size = 0;
  invariant(EVP_DigestFinal_ex(context_.get(), bytes.data(), &size) == 1);
  return fmt::format("{:02x}", fmt::join(std::span(bytes).first(size), ""));
}

std::string sha256(std::string_view bytes) {
  Digest digest;
  digest.write(bytes);
  return digest.finish();
}

}  // namespace bnn
