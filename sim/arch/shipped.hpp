// The files under arch/, read when the binary is built: parsing their YAML would take most of a small run's time.
#pragma once

#include <initializer_list>
#include <span>
#include <string_view>

namespace smsp {

/// A YamlEntry as a constant.
struct ShippedEntry {
  std::string_view key;
  std::initializer_list<const char*> items;
  int line = 0;
  int column = 0;
  bool is_null = false;
};

struct ShippedFile {
  std::string_view name;
  std::initializer_list<ShippedEntry> entries;
};

/// Defined by the output of embed/embed.cpp.
std::span<const ShippedFile> shipped_files();

}  // namespace smsp
