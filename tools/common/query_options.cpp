#include "tools/common/query_options.hpp"

#include "formats/spec/option_text.hpp"
#include "formats/spec/spec.hpp"

namespace bnn {

OptionGroup query_options() {
  OptionGroup group{"Query options (each is also a key of SPEC.toml)"};
  for (const QueryOption& option : option_table()) {
    group.options.push_back({std::string(option.name), std::string(option.value),
                             std::string(option.help), option.holds<std::vector<Source>>()});
  }
  return group;
}

Description describe_query(const Arguments& arguments, Description description) {
  description.caller_uses_norm = arguments.has("distance");
  for (const QueryOption& option : option_table()) {
    for (const std::string& text : arguments.all(std::string(option.name)))
      set_option(description, option, text);
  }
  return arguments.positional.size() > 1 ? read_spec(arguments.positional[1], description)
                                         : description;
}

QuerySet load_queries(const std::filesystem::path& model, const Description& description,
                      const QuerySet::OnImages& on_images) {
  ModelFile file({model});
  QuerySet queries(file, description, on_images);
  if (const std::size_t count = queries.left_out(); count > 0) {
    fmt::print(stderr, "note: left out {} of {} images, whose label is the target\n", count,
               count + queries.size());
  }
  return queries;
}

}  // namespace bnn
