#include <array>
#include <csetjmp>
#include <cstdio>

#include "formats/image/picture.hpp"

// jpeglib.h needs <cstdio> before it, and jerror.h needs jpeglib.h.
#include <jpeglib.h>
// The codes of its messages.
#include <jerror.h>

namespace bnn {

namespace {

// The file stores what each ink lets through.
std::string rgb_of_inks(std::string_view inks) {
  std::string rgb;
  for (std::size_t pixel = 0; pixel < inks.size(); pixel += 4) {
    const int black = static_cast<unsigned char>(inks[pixel + 3]);
    for (const unsigned char ink : inks.substr(pixel, 3)) {
      rgb += static_cast<char>((ink * black + 127) / 255);
    }
  }
  return rgb;
}

class JpegReader {
 public:
  explicit JpegReader(DataFile& file) : name_(file.name()), bytes_(file.all()) {
    jpeg_.err = jpeg_std_error(&errors_);
    jpeg_.client_data = this;
    errors_.error_exit = stop;
    errors_.emit_message = stop_at_damage;
  }
  JpegReader(const JpegReader&) = delete;
  JpegReader& operator=(const JpegReader&) = delete;
  ~JpegReader() { jpeg_destroy_decompress(&jpeg_); }

  Array read() {
    guarded([&] {
      jpeg_create_decompress(&jpeg_);
      jpeg_mem_src(&jpeg_, reinterpret_cast<const unsigned char*>(bytes_.data()), bytes_.size());
      jpeg_read_header(&jpeg_, TRUE);
    });
    Shape shape = picture_shape(name_, jpeg_.image_height, jpeg_.image_width, jpeg_.num_components);
    const std::size_t row_bytes = shape[1] * shape[2];
    std::string samples(row_bytes * shape[0], '\0');
    guarded([&] {
      jpeg_start_decompress(&jpeg_);
      while (jpeg_.output_scanline < jpeg_.output_height) {
        auto* row = reinterpret_cast<JSAMPROW>(&samples[jpeg_.output_scanline * row_bytes]);
        jpeg_read_scanlines(&jpeg_, &row, 1);
      }
      jpeg_finish_decompress(&jpeg_);
    });
    if (jpeg_.out_color_space == JCS_CMYK) {
      samples = rgb_of_inks(samples);
      shape.back() = 3;
    }
    return picture_of(name_, std::move(shape), std::move(samples));
  }

 private:
  // libjpeg is left by longjmp, so the action must own nothing.
  template <typename Action>
  void guarded(Action action) {
    if (setjmp(way_out_) != 0) refuse_picture(name_, reason_.data());
    action();
  }

  static void stop(j_common_ptr jpeg) {
    auto& reader = *static_cast<JpegReader*>(jpeg->client_data);
    jpeg->err->format_message(jpeg, reader.reason_.data());
    std::longjmp(reader.way_out_, 1);
  }

  // JPEG has no checksum. Where libjpeg notices damage, it only warns, and makes up the pixels.
  static void stop_at_damage(j_common_ptr jpeg, int level) {
    const int code = jpeg->err->msg_code;
    if (level < 0 && code != JWRN_JFIF_MAJOR && code != JWRN_NOT_SEQUENTIAL) stop(jpeg);
  }

  std::string name_;
  std::string_view bytes_;
  jpeg_decompress_struct jpeg_{};
  jpeg_error_mgr errors_{};
  std::jmp_buf way_out_{};
  std::array<char, JMSG_LENGTH_MAX> reason_{};
};

}  // namespace

Array read_jpeg(DataFile file) { return JpegReader(file).read(); }

}  // namespace bnn
