// One architecture file's YAML, as dotted keys that remember where they were written.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.hpp"

namespace smsp {

inline constexpr std::size_t kMostYamlBytes = 1 << 20;
/// The key of the entry that names a file's parent. It comes before all others.
inline constexpr std::string_view kInherits = "inherits";

struct YamlEntry {
  std::string key;
  std::vector<std::string> items;
  Location where;
  bool is_null = false;
};

std::vector<YamlEntry> read_yaml(std::string_view text, const std::string& file);
/// What `--set key=value` says.
YamlEntry read_yaml_setting(const std::string& key, const std::string& value);
/// True or false, in any of YAML's spellings.
std::optional<bool> read_yaml_flag(const std::string& text);

}  // namespace smsp
