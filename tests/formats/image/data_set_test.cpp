#include "formats/image/data_set.hpp"

#include <gmock/gmock.h>
#include <stb/stb_image_write.h>

#include "formats/image/write_image.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/refusal.hpp"

namespace bnn::test {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;
using Points = std::vector<Point>;

const Shape kGreyShape = {1, 1, 2, 3};
const Point kGreyImage = {20, 0, 255, 7, 128, 31};

Points points_in(const std::string& bytes, const Shape& shape = kGreyShape, float divide = 1) {
  DataSet data(DataFile("data", bytes), {Wanted::Role::Inputs, shape, 10});
  InputDomain domain = integer_domain(layout_of(shape).size(), {0, 255});
  domain.divide.assign(domain.divide.size(), divide);
  std::vector<std::int64_t> indices;
  for (std::int64_t index = 0; index < data.size(); ++index) indices.push_back(index);
  return data.points(indices, domain);
}

std::string fault_in(const std::string& bytes, const Shape& shape = kGreyShape, float divide = 1) {
  return refusal([&] { points_in(bytes, shape, divide); });
}

std::string npy_of(const std::string& header, const std::string& data) {
  return "\x93NUMPY\x01\0"s + static_cast<char>(header.size()) + '\0' + header + data;
}

Picture grey_with_channels(int channels, std::uint8_t alpha = 255) {
  Picture picture{2, 3, channels};
  for (const InputValue value : kGreyImage) {
    picture.pixels.insert(picture.pixels.end(), channels < 3 ? 1 : 3, value);
    if (channels % 2 == 0) picture.pixels.push_back(alpha);
  }
  return picture;
}

void append_to_string(void* text, void* data, int size) {
  static_cast<std::string*>(text)->append(static_cast<const char*>(data), size);
}

TEST(DataSet, EveryFormOfAGreyPictureIsTheSame) {
  std::string bmp;
  stbi_write_bmp_to_func(append_to_string, &bmp, 3, 2, 3, grey_with_channels(3).pixels.data());
  const std::string raw = "\x14\0\xFF\x07\x80\x1F"s;
  std::vector<std::string> files = {
      bmp,
      "P5\n# a comment\n3 2\n255\n" + raw,
      "P2 3 2 255\r\n20 0 255\r\n7 128 31",
      "P5 3 2 65535\n\x14\x14\0\0\xFF\xFF\x07\x07\x80\x80\x1F\x1F"s,
      "\0\0\x08\x03\0\0\0\x01\0\0\0\x02\0\0\0\x03"s + raw,
      npy_bytes(kGreyShape, kGreyImage),
      npy_bytes({6}, std::vector<float>(kGreyImage.begin(), kGreyImage.end())),
      npy_of("{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3), }",
             "\x14\x07\0\x80\xFF\x1F"s),
      npy_of("{'descr': '>i2', 'fortran_order': False, 'shape': (2, 3, 1), }",
             "\0\x14\0\0\0\xFF\0\x07\0\x80\0\x1F"s),
      npy_of("{'descr': '<f2', 'fortran_order': False, 'shape': (6,), }",
             "\0\x4D\0\0\xF8\x5B\0\x47\0\x58\xC0\x4F"s),
      "20,0,255,7,128,31",
      "20,0,255\n7,128,31\n",
      "20\n0\n255\n7\n128\n31\n",
      "\xEF\xBB\xBFMy image, 2024\r\n\r\na;b;c;\r\n20,0; 0 ;\"255\";\r\n;;\r\n7;128;31;\r\n",
      "# made by numpy\n2.0e+01 0.0  2.55e+02\n  7 128 31\n",
      "20\t0\t255\r7\t128\t31\r",
      ",0,1,2\n0,20,0,255\n1,7,128,31\n",
      "0,1,2\n20,0,255\n7,128,31\n",
      "p1,p2,p3,p4,p5,p6,Label\n20,0,255,7,128,31,3\n",
      "3,20,0,255,7,128,31\n",
      "20,0,255,7,128,31,3\n",
  };
  for (int channels = 1; channels <= 4; ++channels) {
    files.push_back(png_bytes(grey_with_channels(channels)));
  }
  for (const std::string& file : files) {
    ASSERT_EQ(fault_in(file), "accepted") << file;
    EXPECT_EQ(points_in(file), Points{kGreyImage}) << file;
  }
  EXPECT_EQ(points_in(png_bytes(grey_with_channels(1)), {1, 6}), Points{kGreyImage});
  for (const std::string& bitmap : {"P1 3 2 101\n0 0 1"s, "P4 3 2\n\xA0\x20"s}) {
    EXPECT_EQ(points_in(bitmap), (Points{{0, 255, 0, 255, 255, 0}}));
  }
}

TEST(DataSet, ColoursGoIntoTheModelsLayout) {
  const Point interleaved = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  const Point planar = {1, 4, 7, 10, 2, 5, 8, 11, 3, 6, 9, 12};
  const Shape nchw = {1, 3, 2, 2}, nhwc = {1, 2, 2, 3};
  const std::string png = png_bytes(to_picture(layout_of(nchw), Points{planar}));
  for (const std::string& file :
       {png, npy_bytes(nchw, planar), npy_bytes({2, 2, 3}, interleaved)}) {
    EXPECT_EQ(points_in(file, nchw), Points{planar});
    EXPECT_EQ(points_in(file, nhwc), Points{interleaved});
  }
  EXPECT_EQ(points_in("P2 2 2 255 1 2 3 4", nhwc), (Points{{1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4}}));
  EXPECT_THAT(fault_in(png, {1, 12}), HasSubstr("order of its colours"));
  EXPECT_THAT(fault_in(png, {1, 2, 2}), HasSubstr("in colour"));

  const std::vector<bool> mask = {false, true,  false, false, false, true,
                                  false, false, false, true,  false, false};
  for (const char* file : {"0,9\n0,0", "0,1,0,0", "P2 2 2 255 0 255 0 0"}) {
    EXPECT_EQ(read_mask(DataFile("mask", file), nchw), mask) << file;
  }
}

TEST(DataSet, FloatsMustLieOnTheGrid) {
  std::vector<float> scaled;
  for (const InputValue value : kGreyImage) scaled.push_back(static_cast<float>(value) / 255);
  EXPECT_THAT(fault_in(npy_bytes({6}, scaled)), HasSubstr("give --divide 255"));
  EXPECT_EQ(points_in(npy_bytes({6}, scaled), kGreyShape, 255), Points{kGreyImage});
  EXPECT_EQ(points_in("20.0,0,255,7,128,31", kGreyShape, 255), Points{kGreyImage});
  EXPECT_THAT(fault_in("0.5,0.1234,0,0,0,0", kGreyShape, 255), HasSubstr("with --features"));
  EXPECT_THAT(fault_in("1.0,0,0,1,0,0", kGreyShape, 255),
              HasSubstr("save the input values as integers"));
  scaled[2] = NAN;
  EXPECT_THAT(fault_in(npy_bytes({6}, scaled), kGreyShape, 255), HasSubstr("inputs are integers"));
}

TEST(DataSet, BadFilesNameTheirFault) {
  const std::string png = png_bytes(grey_with_channels(1)), npy = npy_bytes(kGreyShape, kGreyImage);
  std::string jpeg, bmp;
  stbi_write_jpg_to_func(append_to_string, &jpeg, 3, 2, 1, grey_with_channels(1).pixels.data(),
                         100);
  stbi_write_bmp_to_func(append_to_string, &bmp, 3, 2, 1, grey_with_channels(1).pixels.data());
  EXPECT_NEAR(points_in(jpeg)[0][4], 128, 3);
  for (const auto& [file, fault] : std::vector<std::pair<std::string, std::string>>{
           {"", "empty"},
           {png.substr(0, 50), "cut off"},
           {jpeg.substr(0, jpeg.size() - 6), "cut off"},
           {bmp.substr(0, bmp.size() - 6), "cut off"},
           {npy.substr(0, npy.size() - 1), "cut off"},
           {"P5 3 2 255\nabc", "cut off"},
           {"GIF89a\0\0"s, "not a PNG"},
           {"\xFF\xFE"
            "1\0,\0"s,
            "UTF-16"},
           {png_bytes(grey_with_channels(4, 200)), "transparent"},
           {"P2 2 3 255 1 2 3 4 5 6", "the picture is 3x2"},
           {npy_bytes({3, 2}, kGreyImage), "shape 3x2, but the model takes 2x3"},
           {npy_of("{'descr': '|O', 'fortran_order': False, 'shape': (6,), }", ""), "dtype"},
           {npy_of("{'descr': '|u1', 'fortran_order': False, 'shape': (99999999999, 6), }", ""),
            "limit"},
           {"1,2,3,4,5,256", "input 5 is 256, outside the range 0:255"},
           {"9,20,3\n4,x,6", "line 2, column 2: found 'x'"},
           {"9,2O,3,4,5,6\n1,2,3,4,5,6", "line 1, column 2"},
           {"#N/A,9,9,9,9,9\n1,2,3,4,5,6", "line 1, column 1: found '#N/A'"},
           {"p0,p1,p10,p2,p3,p4\n1,2,3,4,5,6", "'p10' comes before 'p2'"},
           {"1,2,3\n4,,6", "line 2, column 2: a value is missing"},
           {"1,2,3\n4,5,6,7", "line 2: it has 4 values"},
           {"1,000;2;3;4;5;6", "found '1,000'"},
           {"3,20,0,255,7,128,4", "names it 'label'"},
           {"0,1,2,3,4,5\n9,9,9,9,9,9", "data or a header"},
       }) {
    EXPECT_THAT(fault_in(file), HasSubstr(fault)) << file;
  }
}

TEST(DataSet, LabelsComeInManyForms) {
  const Point labels = {2, 0, 1};
  for (const std::string& file :
       {"2\n0\n1\n"s, "2,0,1"s, "file,label\n-,-\na.png,2\nb.png,0\nc.png,1"s,
        "label\r\n2\r\n0\r\n1"s, "index;Class;other\n0;2;9\n1;0;9\n2;1;9"s, "0\n2\n0\n1\n"s,
        "0 0 1\n1 0 0\n0 1 0"s, "\0\0\x08\x01\0\0\0\x03\x02\0\x01"s, npy_bytes({3}, labels)}) {
    EXPECT_EQ(read_labels(DataFile("labels", file), 3, 3), labels) << file;
  }
  const auto fault = [](const char* file) {
    return refusal([&] { read_labels(DataFile("labels", file), 3, 3); });
  };
  EXPECT_THAT(fault("index,label\n0,\n1,\n2,"), HasSubstr("no column holds labels"));
  EXPECT_THAT(fault("2\n1"), HasSubstr("there are 3 images"));
  EXPECT_THAT(fault("2\n3\n1"), HasSubstr("entry 1: found the label 3"));
  EXPECT_EQ(DataSet(DataFile("data", "label,a,b\n2,8,9\n0,8,9\n1,8,9"), {.shape = {2}}).labels(),
            labels);
}

TEST(DataSet, OnlyTheStartOfAFileIsReadForAnEarlyEntry) {
  const Scratch scratch;
  const auto path = scratch.write("idx", "\0\0\x08\x02\0\x01\0\0\0\0\0\x02"s + "abcd");
  DataSet data(DataFile(path), {.shape = {1, 2}});
  EXPECT_EQ(data.size(), 65536);
  EXPECT_EQ(data.entry(1), (std::vector<double>{'c', 'd'}));
  EXPECT_THAT(refusal([&] { data.entry(2); }), HasSubstr("cut off"));
}

}  // namespace
}  // namespace bnn::test
