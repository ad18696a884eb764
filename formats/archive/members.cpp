#include "formats/archive/members.hpp"

#include "formats/spec/load_query.hpp"
#include "formats/spec/spec.hpp"
#include "lib/base/control.hpp"

namespace bnn {

bool Members::has(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  return names_.contains(name);
}

std::filesystem::path Members::path_of(const std::string& name) const {
  if (!has(name)) fail("the member {} is missing", quote(name));
  return folder() / name;
}

Scanner Members::scanner_of(const std::string& name) const {
  const auto size = static_cast<double>(std::filesystem::file_size(path_of(name)) + 1);
  return {name,
          [size, bytes = stored_bytes(path_of(name)), done = 0.0](std::span<char> buffer) mutable {
            throw_if_stopped();
            report_progress(done / size);
            const std::size_t count = bytes(buffer);
            done += static_cast<double>(count);
            return count;
          }};
}

void Members::extract(const ByteSource& tar, std::int64_t most_bytes) {
  const auto watched = [&](std::span<char> buffer) {
    throw_if_stopped();
    return tar(buffer);
  };
  names_ = extract_tar(watched, folder(), most_bytes);
}

std::filesystem::path Members::add(const std::string& name) {
  const std::lock_guard lock(mutex_);
  if (!is_plain_member_name(name) || !names_.insert(name).second)
    fail("an archive cannot hold a file named {}; rename the model's side file", quote(name));
  std::filesystem::create_directories((folder() / name).parent_path());
  return folder() / name;
}

void Members::remove(const std::string& start) {
  const std::lock_guard lock(mutex_);
  for (auto name = names_.lower_bound(start); name != names_.end() && name->starts_with(start);) {
    std::filesystem::remove(folder() / *name);
    name = names_.erase(name);
  }
}

LoadedQuery Members::load(const Manifest& manifest, const Entry& entry) {
  const std::lock_guard lock(mutex_);
  path_of(member::kModel);
  LoadedQuery spec = QuerySet(model_, read_spec(path_of(entry.folder + member::kSpec))).only();
  for (const std::filesystem::path& input : spec.inputs) {
    if (!has(input.lexically_normal().lexically_relative(folder()).generic_string()))
      fail("the spec reads {}, which is no member", quote(input.string()));
  }
  if (spec.query.minimize || spec.query.count != Count::No) fail("the spec is no yes-or-no query");
  if (!entry.indices.empty() && entry.indices.size() != spec.query.images.size())
    fail("the manifest names {} images for {}", entry.indices.size(), entry.folder + member::kSpec);
  spec.image_name = manifest.image_name;
  spec.indices = entry.indices;
  spec.salient = manifest.salient;
  return spec;
}

}  // namespace bnn
