#include <png.h>

#include <array>
#include <csetjmp>

#include "formats/image/picture.hpp"
#include "lib/base/error.hpp"

namespace bnn {

namespace {

class PngReader {
 public:
  explicit PngReader(DataFile& file) : name_(file.name()), rest_(file.all()) {
    invariant(info_ != nullptr);
  }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  Array read() {
    guarded([&] { read_header(); });
    const Shape shape =
        picture_shape(name_, png_get_image_height(png_, info_), png_get_image_width(png_, info_),
                      png_get_channels(png_, info_));
    const std::size_t row_bytes = png_get_rowbytes(png_, info_);
    std::string samples(row_bytes * shape[0], '\0');
    std::vector<png_bytep> rows(shape[0]);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      rows[row] = reinterpret_cast<png_bytep>(&samples[row * row_bytes]);
    }
    guarded([&] {
      png_read_image(png_, rows.data());
      png_read_end(png_, info_);
    });
    if (png_get_bit_depth(png_, info_) == 8) return picture_of(name_, shape, std::move(samples));
    std::string high_bytes;
    for (std::size_t i = 0; i < samples.size(); i += 2) high_bytes += samples[i];
    return deep_picture_of(name_, shape, std::move(samples), std::move(high_bytes));
  }

 private:
  // libpng leaves by longjmp, so the action must own nothing.
  template <typename Action>
  void guarded(Action action) {
    if (setjmp(png_jmpbuf(png_)) != 0) refuse_picture(name_, reason_.data());
    action();
  }

  void read_header() {
    png_set_read_fn(png_, this, fetch);
    // By default, a wrong checksum of the pixels' zlib stream or of a minor chunk only warns.
    png_set_crc_action(png_, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_set_benign_errors(png_, 0);
    // Profiles, gamma and text change no value, so their content is not judged.
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_read_info(png_, info_);
    png_set_expand(png_);
    png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
  }

  static void fetch(png_structp png, png_bytep bytes, std::size_t count) {
    std::string_view& rest = static_cast<PngReader*>(png_get_io_ptr(png))->rest_;
    if (rest.size() < count) png_error(png, "the file ends early");
    rest.remove_prefix(rest.copy(reinterpret_cast<char*>(bytes), count));
  }

  static void stop(png_structp png, png_const_charp message) {
    auto& reason = static_cast<PngReader*>(png_get_error_ptr(png))->reason_;
    std::string_view(message).copy(reason.data(), reason.size() - 1);
    png_longjmp(png, 1);
  }

  std::string name_;
  std::string_view rest_;
  std::array<char, 128> reason_{};
  png_structp png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, stop,
                                            [](png_structp, png_const_charp) {});
  png_infop info_ = png_create_info_struct(png_);
};

}  // namespace

Array read_png(DataFile file) { return PngReader(file).read(); }

}  // namespace bnn
