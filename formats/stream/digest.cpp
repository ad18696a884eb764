#include "formats/stream/digest.hpp"

#include <openssl/evp.h>

#include <array>

#include "lib/base/error.hpp"

namespace bnn {

struct Digest::State {
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context{EVP_MD_CTX_new(),
                                                                  EVP_MD_CTX_free};
};

Digest::Digest(Kind kind) : state_(std::make_unique<State>()) {
  const EVP_MD* method = kind == Kind::Sha256 ? EVP_sha256() : EVP_md5();
  invariant(EVP_DigestInit_ex(state_->context.get(), method, nullptr) == 1);
}

Digest::~Digest() = default;

void Digest::write(std::string_view bytes) {
  invariant(EVP_DigestUpdate(state_->context.get(), bytes.data(), bytes.size()) == 1);
}

std::string Digest::finish() {
  std::array<unsigned char, EVP_MAX_MD_SIZE> bytes{};
  unsigned size = 0;
  invariant(EVP_DigestFinal_ex(state_->context.get(), bytes.data(), &size) == 1);
  std::string text;
  for (unsigned position = 0; position < size; ++position) {
    text += fmt::format("{:02x}", bytes[position]);
  }
  return text;
}

std::string sha256(std::string_view bytes) {
  Digest digest;
  digest.write(bytes);
  return digest.finish();
}

}  // namespace bnn
