#include "arch/yaml_file.hpp"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <functional>
#include <set>
#include <sstream>

#include "arch/plain_text.hpp"

namespace smsp {
namespace {

constexpr int kFormatVersion = 1;
constexpr int kDeepestKey = 8;
constexpr std::size_t kMostKeys = 5000;
constexpr std::size_t kMostItems = 1000;

Location location_of(const YAML::Mark& mark, const std::string& file) { return {file, mark.line + 1, mark.column + 1}; }

struct DeafHandler : YAML::EventHandler {
  using Mark = const YAML::Mark&;
  using Text = const std::string&;
  using Style = YAML::EmitterStyle::value;

  void OnDocumentStart(Mark /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(Mark /*mark*/, YAML::anchor_t /*anchor*/) override {}
  void OnAlias(Mark /*mark*/, YAML::anchor_t /*anchor*/) override {}
  void OnScalar(Mark /*mark*/, Text /*tag*/, YAML::anchor_t /*anchor*/, Text /*value*/) override {}
  void OnSequenceStart(Mark /*mark*/, Text /*tag*/, YAML::anchor_t /*anchor*/, Style /*style*/) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(Mark /*mark*/, Text /*tag*/, YAML::anchor_t /*anchor*/, Style /*style*/) override {}
  void OnMapEnd() override {}
};

/// YAML::LoadAll would say so too, but it never returns from a stray comma.
bool has_second_document(const std::string& text) {
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  DeafHandler handler;
  return parser.HandleNextDocument(handler) && parser.HandleNextDocument(handler);
}

YAML::Node parse_yaml(std::string_view text, const std::string& file) {
  if (text.size() > kMostYamlBytes) throw InputError({file}, "an architecture file may hold at most 1 MiB");
  try {
    const std::string plain = plain_yaml(text);
    YAML::Node root = YAML::Load(plain);
    if (!root.IsMap() || has_second_document(plain)) {
      throw InputError({file, 1}, "an architecture file is one YAML map of `key: value` lines");
    }
    return root;
  } catch (const YAML::Exception& error) {
    const bool tabs = text.find("\n\t") != std::string_view::npos;
    throw InputError(
        location_of(error.mark, file),
        "not valid YAML: " + error.msg + (tabs ? "; a tab counts as two spaces, so indent with spaces" : ""));
  }
}

std::vector<std::string> items_of(const YAML::Node& node, const Location& where) {
  if (node.IsScalar()) return {node.Scalar()};
  if (node.size() > kMostItems) throw InputError(where, fmt::format("a list may hold at most {} items", kMostItems));
  std::vector<std::string> items;
  for (const YAML::Node& item : node) {
    if (!item.IsScalar()) throw InputError(where, "a list here holds only plain values");
    items.push_back(item.Scalar());
  }
  return items;
}

}  // namespace

std::vector<YamlEntry> read_yaml(std::string_view text, const std::string& file) {
  const YAML::Node root = parse_yaml(text, file);
  if (const YAML::Node version = root["version"]; version && version.as<int>(0) != kFormatVersion) {
    throw InputError(location_of(version.Mark(), file),
                     fmt::format("this smsp reads format version {}", kFormatVersion));
  }
  std::vector<YamlEntry> entries;
  if (const YAML::Node parent = root[std::string(kInherits)]) {
    entries.push_back({std::string(kInherits), {parent.as<std::string>("")}, location_of(parent.Mark(), file)});
  }

  std::set<std::string> seen;
  const std::function<void(const YAML::Node&, const std::string&, int)> flatten = [&](const YAML::Node& map,
                                                                                      const std::string& prefix,
                                                                                      int level) {
    for (const auto& pair : map) {
      const std::string key = prefix + pair.first.Scalar();
      const Location where = location_of(pair.first.Mark(), file);
      if (!seen.insert(key).second) throw InputError(where, key + " is given twice");
      if (level > kDeepestKey || seen.size() > kMostKeys) {
        throw InputError(where, fmt::format("at most {} keys, nested {} deep, are allowed", kMostKeys, kDeepestKey));
      }
      if (key == "version" || key == kInherits) continue;
      if (pair.second.IsMap()) {
        flatten(pair.second, key + ".", level + 1);
      } else {
        entries.push_back({key, items_of(pair.second, where), where, pair.second.IsNull()});
      }
    }
  };
  flatten(root, "", 0);
  return entries;
}

YamlEntry read_yaml_setting(const std::string& key, const std::string& value) {
  const Location where{fmt::format("--set {}={}", key, value)};
  try {
    const YAML::Node node = YAML::Load(value);
    if (!node.IsScalar() && !node.IsSequence()) throw InputError(where, "expected a value, or a list in brackets");
    return {key, items_of(node, where), where};
  } catch (const YAML::Exception& error) {
    throw InputError(where, error.msg);
  }
}

std::optional<bool> read_yaml_flag(const std::string& text) {
  bool value = false;
  return YAML::convert<bool>::decode(YAML::Node(text), value) ? std::optional(value) : std::nullopt;
}

}  // namespace smsp
