#include "formats/stream/digest.hpp"

#include <fmt/format.h>
#include <nettle/nettle-meta.h>

namespace bnn {

Digest::Digest(Kind kind)
    : method_(kind == Kind::Sha256 ? &nettle_sha256 : &nettle_md5),
      context_(method_->context_size) {
  method_->init(context_.data());
}

void Digest::write(std::string_view bytes) {
  if (bytes.empty()) return;
  method_->update(context_.data(), bytes.size(),
                  reinterpret_cast<const std::uint8_t*>(bytes.data()));
}

std::string Digest::finish() {
  std::vector<std::uint8_t> bytes(method_->digest_size);
  method_->digest(context_.data(), bytes.size(), bytes.data());
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

std::string sha256(std::string_view bytes) {
  Digest digest;
  digest.write(bytes);
  return digest.finish();
}

}  // namespace bnn
