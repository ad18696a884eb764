#include "tools/python/keywords.hpp"

#include <algorithm>

#include "formats/spec/option_text.hpp"
#include "formats/spec/spec.hpp"
#include "formats/stream/text.hpp"
#include "lib/base/error.hpp"

namespace bnn::python {
namespace {

bool is_text(py::handle value) {
  return py::isinstance<py::str>(value) || py::hasattr(value, "__fspath__");
}

std::string text_of(py::handle value) {
  if (is_text(value)) return path_of(value);
  if (py::isinstance<py::bool_>(value)) return value.cast<bool>() ? "true" : "false";
  const py::str text(value);
  return py::isinstance<py::float_>(value) && value.attr("is_integer")().cast<bool>()
             ? py::str(py::int_(value.attr("__int__")()))
             : text;
}

// Arrays and tensors become lists, and their scalars Python's own.
py::object plain(py::handle value) {
  return py::hasattr(value, "tolist") ? value.attr("tolist")()
                                      : py::reinterpret_borrow<py::object>(value);
}

bool is_list(py::handle value) { return !is_text(value) && py::isinstance<py::iterable>(value); }

NameList texts_of(py::handle list) {
  NameList texts;
  for (const py::handle element : list) {
    const py::object item = plain(element);
    std::ranges::move(is_list(item) ? texts_of(item) : NameList{text_of(item)},
                      std::back_inserter(texts));
  }
  return texts;
}

// With the columns' names, since their order need not be the model's.
py::object csv_of(py::object table) {
  if (!py::hasattr(table, "columns")) table = table.attr("to_frame")().attr("T");
  const bool has_names = text_of(table.attr("columns").attr("inferred_type")) != "integer";
  return table.attr("to_csv")(py::arg("index") = false, py::arg("header") = has_names);
}

// A flat list of integers numbers the inputs. Booleans and pictures mark them.
Mask mask_of(py::handle value, const std::string& name) {
  const bool is_array = py::isinstance<py::bytes>(value) || py::hasattr(value, "shape");
  const py::object array = py::module_::import("numpy").attr("asarray")(
      is_array ? py::reinterpret_borrow<py::object>(value) : py::list(plain(value)));
  const std::string kind = py::str(array.attr("dtype").attr("kind"));
  const bool is_flat = array.attr("ndim").cast<int>() == 1;
  if (is_flat && (kind == "U" || kind == "O" || (!is_array && kind == "i"))) return texts_of(array);
  // An array of 0 and 1 could be either, and the two readings ask different things.
  if (is_flat && (kind == "i" || kind == "u"))
    fail("{}: give booleans that mark the inputs, or a list of their numbers", name);
  return source_of(value, name);
}

void set_keyword(Description& description, const QueryOption& option, py::handle value) {
  const std::string name(option.name);
  const auto set = [&]<typename Value>(Value typed) {
    description.*std::get<std::optional<Value> Description::*>(option.member) = std::move(typed);
  };
  if (is_text(value)) return set_option(description, option, text_of(value));
  if (option.holds<Source>()) return set(source_of(value, name));
  if (option.holds<std::vector<Source>>()) {
    std::vector<Source> files;
    const bool is_several = py::isinstance<py::list>(value) || py::isinstance<py::tuple>(value);
    for (const py::handle each : is_several ? py::tuple(plain(value)) : py::make_tuple(value))
      files.push_back(source_of(each, name));
    return set(std::move(files));
  }
  const py::object item = plain(value);
  if (!is_list(item)) return set_option(description, option, text_of(item));
  if (option.holds<Mask>()) return set(mask_of(value, name));
  if (option.holds<Names>()) return set(Names(texts_of(item)));
  set_option(description, option, join(texts_of(item), list_separator(option)));
}

}  // namespace

std::string path_of(py::handle value) {
  return py::bytes(py::module_::import("os").attr("fsencode")(value));
}

Source source_of(py::handle value, const std::string& name) {
  if (is_text(value)) return {text_of(value)};
  const py::object buffer = py::module_::import("io").attr("BytesIO")();
  if (py::isinstance<py::bytes>(value) || py::isinstance<py::bytearray>(value) ||
      py::isinstance<py::memoryview>(value)) {
    buffer.attr("write")(value);
  } else if (py::hasattr(value, "to_csv") &&
             (py::hasattr(value, "columns") || name == "image" || name == "exclude")) {
    buffer.attr("write")(csv_of(py::reinterpret_borrow<py::object>(value)).attr("encode")());
  } else {
    py::module_::import("numpy").attr("save")(buffer, value, py::arg("allow_pickle") = false);
  }
  return {name, std::make_shared<const std::string>(py::bytes(buffer.attr("getvalue")()))};
}

Keywords::Keywords(const py::kwargs& given, const std::vector<OptionGroup>& groups,
                   bool takes_query) {
  std::vector<std::string> own, switches;
  for (const OptionGroup& group : groups) {
    for (const Option& option : group.options) {
      own.push_back(option.long_name());
      if (option.value.empty()) switches.push_back(option.long_name());
    }
  }
  std::string spec;
  for (const auto& [key, value] : given) {
    std::string name = py::str(key);
    std::ranges::replace(name, '_', '-');
    const QueryOption* option = takes_query ? find_option(name) : nullptr;
    const bool is_own = std::ranges::count(own, name) > 0, is_spec = takes_query && name == "spec";
    if (option == nullptr && !is_own && !is_spec) {
      if (takes_query) std::ranges::move(option_names(), std::back_inserter(own));
      for (std::string& known : own) std::ranges::replace(known, '-', '_');
      throw py::type_error(
          fmt::format("unknown keyword '{}'{}", text_of(key), suggestion(text_of(key), own)));
    }
    if (value.is_none() || value.is(py::bool_(false))) continue;
    if (is_spec) {
      spec = text_of(value);
    } else if (is_own) {
      const std::string text = text_of(plain(value));
      const bool is_switch = std::ranges::count(switches, name) > 0;
      if (is_switch && text != "true" && text != "false")
        fail("--{}: found '{}'; give true or false", name, excerpt(text));
      if (!is_switch || text == "true") arguments.options[name] = {text};
    } else {
      set_keyword(description, *option, value);
    }
  }
  if (!spec.empty()) description = read_spec(spec, std::move(description));
}

}  // namespace bnn::python
