#include "formats/stream/compression.hpp"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <array>

#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"

namespace bnn {

namespace {

using namespace std::string_view_literals;

// The fastest levels: at the usual ones, packing a formula takes far longer than making it.
constexpr int kGzipLevel = 1, kXzLevel = 0, kZstdLevel = 1, kBzip2Level = 1;
constexpr int kGzipWindow = 16 + MAX_WBITS;  // 16 asks for gzip's header and trailer
constexpr int kGzipMemoryLevel = 8;          // zlib's default
constexpr std::size_t kLongestStep = 1 << 30;

// zlib, ISA-L, liblzma and libbz2 name the fields of their streams alike.
template <typename Stream>
class StreamCodec : public Codec {
 public:
  Status step(std::string_view& input, std::span<char>& room, bool last) final {
    const std::size_t given = std::min(input.size(), kLongestStep);
    const std::size_t space = std::min(room.size(), kLongestStep);
    stream_.next_in = reinterpret_cast<decltype(stream_.next_in)>(const_cast<char*>(input.data()));
    stream_.avail_in = given;
    stream_.next_out = reinterpret_cast<decltype(stream_.next_out)>(room.data());
    stream_.avail_out = space;
    const Status status = run(last);
    input.remove_prefix(given - stream_.avail_in);
    room = room.subspan(space - stream_.avail_out);
    return status;
  }

 protected:
  virtual Status run(bool last) = 0;

  static Status status_of(bool ended, bool sound) {
    if (ended) return Status::End;
    return sound ? Status::More : Status::Damaged;
  }

  Stream stream_{};
};

class Gzip : public StreamCodec<z_stream> {
 public:
  Gzip() {
    invariant(deflateInit2(&stream_, kGzipLevel, Z_DEFLATED, kGzipWindow, kGzipMemoryLevel,
                           Z_DEFAULT_STRATEGY) == Z_OK);
  }
  ~Gzip() override { deflateEnd(&stream_); }

 private:
  Status run(bool last) override {
    const int code = deflate(&stream_, last ? Z_FINISH : Z_NO_FLUSH);
    return status_of(code == Z_STREAM_END, code == Z_OK || code == Z_BUF_ERROR);
  }
};

// ISA-L unpacks over twice as fast as zlib, and that is most of a run on one image of a data set.
class Gunzip : public StreamCodec<inflate_state> {
 public:
  Gunzip() {
    isal_inflate_init(&stream_);
    stream_.crc_flag = ISAL_GZIP;
  }

 private:
  Status run(bool /*last*/) override {
    // isal_inflate would read the header too, but forgets its flags where the input breaks off.
    int code =
        stream_.wrapper_flag != 0 ? ISAL_DECOMP_OK : isal_read_gzip_header(&stream_, &header_);
    if (code == ISAL_DECOMP_OK) code = isal_inflate(&stream_);
    const bool sound = code == ISAL_DECOMP_OK || code == ISAL_END_INPUT;
    return status_of(sound && stream_.block_state == ISAL_BLOCK_FINISH, sound);
  }

  isal_gzip_header header_{};
};

template <bool kPacks>
class Xz : public StreamCodec<lzma_stream> {
 public:
  Xz() {
    invariant((kPacks ? lzma_easy_encoder(&stream_, kXzLevel, LZMA_CHECK_CRC64)
                      : lzma_stream_decoder(&stream_, UINT64_MAX, 0)) == LZMA_OK);
  }
  ~Xz() override { lzma_end(&stream_); }

 private:
  Status run(bool last) override {
    const lzma_ret code = lzma_code(&stream_, last ? LZMA_FINISH : LZMA_RUN);
    return status_of(code == LZMA_STREAM_END, code == LZMA_OK || code == LZMA_BUF_ERROR);
  }
};

template <bool kPacks>
class Bzip2 : public StreamCodec<bz_stream> {
 public:
  Bzip2() {
    invariant((kPacks ? BZ2_bzCompressInit(&stream_, kBzip2Level, 0, 0)
                      : BZ2_bzDecompressInit(&stream_, 0, 0)) == BZ_OK);
  }
  ~Bzip2() override { kPacks ? BZ2_bzCompressEnd(&stream_) : BZ2_bzDecompressEnd(&stream_); }

 private:
  Status run(bool last) override {
    const int code =
        kPacks ? BZ2_bzCompress(&stream_, last ? BZ_FINISH : BZ_RUN) : BZ2_bzDecompress(&stream_);
    return status_of(code == BZ_STREAM_END, code >= BZ_OK);
  }
};

template <bool kPacks>
class Zstd : public Codec {
 public:
  Zstd() {
    invariant(packer_ != nullptr || unpacker_ != nullptr);
    if (!kPacks) return;
    ZSTD_CCtx_setParameter(packer_, ZSTD_c_compressionLevel, kZstdLevel);
    ZSTD_CCtx_setParameter(packer_, ZSTD_c_checksumFlag, 1);
  }
  ~Zstd() override {
    ZSTD_freeCCtx(packer_);
    ZSTD_freeDCtx(unpacker_);
  }

  Status step(std::string_view& input, std::span<char>& room, bool last) override {
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer to{room.data(), room.size(), 0};
    const std::size_t left =
        kPacks ? ZSTD_compressStream2(packer_, &to, &from, last ? ZSTD_e_end : ZSTD_e_continue)
               : ZSTD_decompressStream(unpacker_, &to, &from);
    if (ZSTD_isError(left) != 0) return Status::Damaged;
    input.remove_prefix(from.pos);
    room = room.subspan(to.pos);
    return left == 0 && (last || !kPacks) ? Status::End : Status::More;
  }

 private:
  ZSTD_CCtx* packer_ = kPacks ? ZSTD_createCCtx() : nullptr;
  ZSTD_DCtx* unpacker_ = kPacks ? nullptr : ZSTD_createDCtx();
};

bool starts_gzip(std::string_view bytes) { return bytes.starts_with("\x1F\x8B\x08"); }
bool starts_xz(std::string_view bytes) { return bytes.starts_with("\xFD\x37zXZ\0"sv); }

// pzstd begins with a frame that is to be skipped.
bool starts_zstd(std::string_view bytes) {
  return bytes.starts_with("\x28\xB5\x2F\xFD") ||
         (bytes.size() >= 4 && (bytes[0] & 0xF0) == 0x50 && bytes.substr(1, 3) == "\x2A\x4D\x18");
}

// A text may start with "BZh" too, so the mark of a block or of the end must follow the level.
bool starts_bzip2(std::string_view bytes) {
  return bytes.size() >= kSignatureBytes && bytes.starts_with("BZh") &&
         (bytes.substr(4, 6) == "1AY&SY" || bytes.substr(4, 6) == "\x17rE8P\x90");
}

template <typename Kind>
std::unique_ptr<Codec> make_codec() {
  return std::make_unique<Kind>();
}

constexpr std::array<Compression, 4> kCompressions = {{
    {"gzip", ".gz", starts_gzip, make_codec<Gzip>, make_codec<Gunzip>},
    {"xz", ".xz", starts_xz, make_codec<Xz<true>>, make_codec<Xz<false>>},
    {"zstd", ".zst", starts_zstd, make_codec<Zstd<true>>, make_codec<Zstd<false>>},
    {"bzip2", ".bz2", starts_bzip2, make_codec<Bzip2<true>>, make_codec<Bzip2<false>>},
}};

}  // namespace

const Compression* compression_of(const std::filesystem::path& path) {
  std::string ending = lower_case(path.extension().string());
  if (ending == ".tgz") ending = ".gz";
  if (ending == ".zstd") ending = ".zst";
  for (const Compression& compression : kCompressions) {
    if (compression.ending == ending) return &compression;
  }
  return nullptr;
}

const Compression* compression_starting(std::string_view bytes) {
  for (const Compression& compression : kCompressions) {
    if (compression.starts(bytes)) return &compression;
  }
  return nullptr;
}

}  // namespace bnn
