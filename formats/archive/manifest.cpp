#include "formats/archive/manifest.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "formats/map/json.hpp"
#include "formats/report/report.hpp"
#include "formats/report/scope.hpp"
#include "formats/report/wording.hpp"
#include "formats/stream/digest.hpp"
#include "lib/query/names.hpp"

namespace bnn {
namespace {

constexpr std::string_view kArchiveFormat = "bnn2cnf-archive";

Json entry_json(const Entry& entry) {
  Json json = Json::object();
  if (!entry.folder.empty()) json["folder"] = entry.folder;
  if (!entry.indices.empty()) json["indices"] = entry.indices;
  json["verdict"] = name_of(entry.verdict);
  if (entry.cost) json["cost"] = *entry.cost;
  json["evidence"] = name_of(entry.evidence());
  return json;
}

Entry read_entry(const JsonField& field) {
  const Interval natural{0, std::numeric_limits<std::int64_t>::max()};
  Entry entry{.verdict = field["verdict"].named<Verdict>()};
  if (entry.verdict == Verdict::Optimum) entry.cost = field["cost"].integer(natural);
  if (const auto indices = field.find("indices")) entry.indices = indices->integers(natural);
  return entry;
}

// Such as "0-99,120".
std::string ranges_text(const std::set<std::int64_t>& indices) {
  std::string text;
  for (const std::int64_t index : indices) {
    if (!indices.contains(index - 1)) {
      text += fmt::format("{}{}", text.empty() ? "" : ",", index);
    } else if (index == *indices.rbegin() || !indices.contains(index + 1)) {
      text += fmt::format("-{}", index);
    }
  }
  return text;
}

// The queries of a data set that differ only in their images.
struct Group {
  std::string question;
  Scope scope;
  bool is_robustness = false;
  std::set<std::int64_t> indices;
  std::int64_t proved = 0, witnessed = 0;
  Norm norm = Norm::Infinity;
  std::multiset<std::int64_t> optima;
};

Group group_of(LoadedQuery claimed, const Entry& entry) {
  Query& query = claimed.query = witnessed_query(claimed.query, entry);
  std::string question = query.budget ? " within " + distance_text(query.norm, *query.budget) : "";
  const bool is_robustness =
      query.property == Property::Robustness && !query.target && !query.tolerance;
  if (!is_robustness) {
    question += fmt::format(" ({})", general_claim(query));
  } else if (query.ties == Ties::Violate) {
    question += ", where a tie counts as a change of class";
  }
  query.images.clear();
  claimed.indices.clear();
  return {.question = question,
          .scope = Scope(claimed),
          .is_robustness = is_robustness,
          .norm = query.norm};
}

Wording data_set_wording(const Manifest& manifest, std::span<const LoadedQuery> specs) {
  std::vector<Group> groups;
  for (std::size_t i = 0; i < specs.size(); ++i) {
    const Entry& entry = manifest.entries[i];
    Group own = group_of(specs[i], entry);
    auto group = std::ranges::find_if(groups, [&](const Group& other) {
      return other.question == own.question && other.norm == own.norm &&
             other.scope.text() == own.scope.text();
    });
    if (group == groups.end()) group = groups.insert(group, std::move(own));
    if (!group->indices.insert(entry.indices.front()).second)
      fail("image {} is in it twice", entry.indices.front());
    group->proved += entry.verdict == Verdict::Unsat ? 1 : 0;
    group->witnessed += entry.has_witness() ? 1 : 0;
    if (entry.cost) group->optima.insert(*entry.cost);
  }
  Wording wording;
  for (Group& group : groups) {
    wording.claim += fmt::format(
        "{}At least {} of these {} images {}{}, and {} have a witness.",
        wording.claim.empty() ? "" : "\n", group.proved, group.indices.size(),
        group.is_robustness ? "are robust" : "have no witness", group.question, group.witnessed);
    if (!group.optima.empty()) {
      wording.claim +=
          fmt::format(" For {} it is the nearest, at {} to {}.", group.optima.size(),
                      distance_text(group.norm, *group.optima.begin()), *group.optima.rbegin());
    }
    group.scope.image =
        fmt::format("{}{}indices {}", manifest.image_name, manifest.image_name.empty() ? "" : ", ",
                    ranges_text(group.indices));
    wording.scope += group.scope.text();
  }
  return wording;
}

}  // namespace

Evidence Entry::evidence() const {
  if (verdict == Verdict::Unknown) return Evidence::None;
  return has_proof() ? Evidence::Proof : Evidence::Witness;
}

std::string manifest_text(const Manifest& manifest) {
  Json json{{"format", kArchiveFormat},
            {"version", kArchiveVersion},
            {"encoder_revision", manifest.encoder_revision},
            {"translation_revision", manifest.translation_revision},
            {"claim", manifest.claim},
            {"scope", manifest.scope},
            {"image", unless_empty(manifest.image_name)},
            {"salient", manifest.salient}};
  if (manifest.is_data_set()) {
    json["queries"] = json_array(manifest.entries, entry_json);
  } else {
    json.update(entry_json(manifest.entries.front()));
  }
  return json_text(std::move(json), 1);
}

Manifest parse_manifest(std::string_view text) {
  const Interval any_int{0, std::numeric_limits<int>::max()};
  const JsonField root = JsonField::parse(text, member::kManifest);
  if (root["format"].text() != kArchiveFormat) root["format"].refuse(kArchiveFormat);
  Manifest manifest;
  manifest.version = root["version"].integer(any_int);
  if (manifest.version < 1 || manifest.version > kArchiveVersion) {
    fail("the archive has version {}, but this release reads versions 1 to {}", manifest.version,
         kArchiveVersion);
  }
  manifest.encoder_revision = root["encoder_revision"].integer(any_int);
  manifest.claim = root["claim"].text();
  if (manifest.version > 1 || root.find("scope")) manifest.scope = root["scope"].text();
  if (manifest.version > 1)
    manifest.translation_revision = root["translation_revision"].integer(any_int);
  if (const auto image = root.find("image")) manifest.image_name = image->text();
  if (const auto salient = root.find("salient")) manifest.salient = salient->number();
  if (manifest.version == 1 || !root.find("queries")) {
    manifest.entries = {read_entry(root)};
    return manifest;
  }
  for (const JsonField& field : root["queries"].elements()) {
    Entry& entry = manifest.entries.emplace_back(read_entry(field));
    entry.folder = field["folder"].text();
    if (!entry.folder.ends_with('/') || !is_plain_member_name(entry.folder + member::kSpec))
      field["folder"].refuse("a folder in the archive, such as images/7/");
    if (entry.indices.size() != 1) field["indices"].refuse("the index of one image");
  }
  if (manifest.entries.empty()) root["queries"].refuse("at least one query");
  return manifest;
}

Query witnessed_query(Query spec, const Entry& entry) {
  if (entry.verdict == Verdict::Optimum) spec.budget.reset();
  return spec;
}

Wording wording_of(const Manifest& manifest, std::span<const LoadedQuery> specs) {
  if (manifest.is_data_set()) return data_set_wording(manifest, specs);
  const Entry& entry = manifest.entries.front();
  LoadedQuery claimed = specs.front();
  claimed.query = witnessed_query(claimed.query, entry);
  return {claim_text(claimed.query, {.verdict = entry.verdict, .replay = {.cost = entry.cost}}),
          Scope(claimed).text()};
}

std::string sums_text(const std::filesystem::path& folder, const MemberNames& names) {
  std::string text;
  for (const std::string& name : names) {
    Digest digest;
    copy_bytes(stored_bytes(folder / name), digest);
    text += fmt::format("{}  {}\n", digest.finish(), name);
  }
  return text;
}

}  // namespace bnn
