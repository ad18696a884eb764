#include "formats/spec/option_text.hpp"

namespace bnn {
namespace {

constexpr std::int64_t kMostListedRadii = 1 << 20;

// One `read` for each type of option. Whether a value is in range is for validate().
struct OptionText {
  std::string_view text;
  const std::string& place;
  const std::filesystem::path& folder;

  template <typename Value>
  Value expect(std::optional<Value> value, const char* wanted) const {
    if (!value) fail("{}: found '{}'; give {}", place, excerpt(text), wanted);
    return *value;
  }
  std::optional<Interval> ends(char separator) const { return parse_ends(text, separator); }
  std::vector<OptionText> pieces() const {
    std::vector<OptionText> all;
    for (const std::string_view piece : split(text, ',')) all.push_back({piece, place, folder});
    return all;
  }

  void read(bool& value) const {
    const std::string word = lower_case(text);
    value = expect(word == "true" || word == "false" ? std::optional(word == "true") : std::nullopt,
                   "true or false");
  }
  void read(std::int64_t& value) const {
    value = expect(parse_integer(trim(text)), "a whole number");
  }
  void read(double& value) const { value = expect(parse_number(trim(text)), "a number"); }
  void read(Interval& value) const {
    value = expect(ends(':'), "two rising integers, such as 0:255");
  }
  void read(std::string& value) const { value = text; }
  void read(Source& value) const { value = {folder / text}; }
  void read(std::vector<Source>& values) const { read(values.emplace_back()); }
  void read(std::vector<double>& values) const {
    for (const OptionText& piece : pieces()) piece.read(values.emplace_back());
  }
  void read(IndexList& list) const {
    for (const OptionText& piece : pieces())
      list.push_back(
          piece.expect(piece.ends('-'), "numbers and rising ranges, such as 7 or 3,10-12"));
  }
  void read(Mask& mask) const {
    const bool is_list =
        text.find_first_not_of("0123456789,- ") == std::string_view::npos && text != "-";
    if (is_list) return read(mask.emplace<IndexList>());
    std::error_code absent;
    const bool is_file = text == "-" || (std::filesystem::exists(folder / text, absent) &&
                                         !std::filesystem::is_directory(folder / text, absent));
    is_file ? read(mask.emplace<Source>()) : read(mask.emplace<NameList>());
  }

  void read(Rectangle& size) const {
    const std::string lower = lower_case(text);
    const auto sides = split(lower, 'x');
    const char* wanted = "a height and a width, such as 3x3";
    size = {expect(parse_integer(sides.size() > 2 ? text : sides.front()), wanted),
            expect(parse_integer(sides.back()), wanted)};
  }
  void read(NameList& names) const {
    for (const OptionText& piece : pieces()) names.emplace_back(piece.text);
  }

  // There are at least two classes.
  void read(Names& names) const {
    text.find(',') == std::string_view::npos ? read(names.emplace<Source>())
                                             : read(names.emplace<NameList>());
  }

  void read(Radius& radius) const {
    const auto parts = split(text, '/');
    const char* wanted = "a number from 0 to 1e+09, or a fraction such as 8/255";
    radius = {expect(parse_number(parts.size() > 2 ? text : parts[0]), wanted)};
    if (parts.size() == 2) radius.denominator = expect(parse_number(parts[1]), wanted);
  }
  void read(std::vector<Radius>& radii) const {
    for (const OptionText& piece : pieces()) {
      const std::optional<Interval> run = piece.ends('-');
      if (!run || run->high >= kMostListedRadii) {
        piece.read(radii.emplace_back());
        continue;
      }
      for (auto step = run->low; step <= run->high; ++step)
        radii.push_back({static_cast<double>(step)});
      if (radii.size() > kMostListedRadii)
        fail("{}: more than the limit of {} radii", place, kMostListedRadii);
    }
  }
  // Papers write L2 and Linf.
  void read(Norm& norm) const {
    norm =
        parse_name<Norm>(text.substr(text.size() > 1 && lower_case(text)[0] == 'l' ? 1 : 0), place);
  }
  template <typename Enum>
  void read(Enum& value) const {
    value = parse_name<Enum>(text, place);
  }
  template <typename Value>
  void read(std::optional<Value>& value) const {
    if (!value || !std::is_same_v<Value, std::vector<Source>>) value = Value();
    read(*value);
  }
};

}  // namespace

void set_option(Description& description, const QueryOption& option, std::string_view text,
                const std::filesystem::path& folder) {
  const std::string place = description.place(option.name);
  std::visit(
      [&](auto member) {
        OptionText{text, place, folder}.read(description.*member);
      },
      option.member);
}

std::optional<Interval> parse_ends(std::string_view text, char separator) {
  const auto parts = split(text, separator);
  const auto low = parse_integer(parts.front()), high = parse_integer(parts.back());
  if (parts.size() > 2 || !low || !high || *low > *high) return std::nullopt;
  return Interval{*low, *high};
}

std::vector<std::string> option_names() {
  std::vector<std::string> names;
  for (const QueryOption& option : option_table()) names.emplace_back(option.name);
  return names;
}

}  // namespace bnn
