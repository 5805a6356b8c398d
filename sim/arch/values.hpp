// An architecture file with all that it inherits, and which of its keys have been asked for.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "arch/yaml_file.hpp"

namespace smsp {

class Values {
 public:
  static constexpr int kMostCycles = 1'000'000;

  /// Lays a file over what is here. A null removes a key and all below it.
  void overlay(std::vector<YamlEntry> entries, const std::string& file, int depth = 0);
  /// The same for a shipped name, or a path from the folder of the file that names it.
  void overlay_named(const std::string& which, const Location& named_at = {}, int depth = 0);
  /// Goes over all files. The key is checked with all others, by `refuse_unread`.
  void set(YamlEntry entry);

  /// Whether both keys were written or removed, and `key` by a file that inherits the other.
  [[nodiscard]] bool is_later(const std::string& key, const std::string& other) const;

  /// The names one level below `key`, in the order in which they were first written.
  [[nodiscard]] std::vector<std::string> children(const std::string& key) const;

  // Without a fallback, a key must be there. A list may always be absent.
  std::int64_t large(const std::string& key, std::int64_t least, std::int64_t most,
                     std::optional<std::int64_t> fallback = {});
  int number(const std::string& key, int least, int most = kMostCycles, std::optional<int> fallback = {});
  /// For a key that a released file may lack: such a file gets the value of the shipped H100.
  int number_or_h100s(const std::string& key, int least, int most = kMostCycles);
  bool flag(const std::string& key, std::optional<bool> fallback = {});
  std::string text(const std::string& key);
  std::vector<std::string> list(const std::string& key);
  std::vector<int> numbers(const std::string& key, int least, int most);
  /// The index of the value among `names`.
  int choice(const std::string& key, const std::vector<std::string>& names, std::optional<int> fallback = {});
  [[nodiscard]] int index_among(const std::string& key, const std::string& name,
                                const std::vector<std::string>& names) const;

  [[noreturn]] void refuse(const std::string& key, const std::string& cause) const;
  /// Fails on a key that nobody asked for, and otherwise on one that was asked for and is missing.
  void refuse_unread() const;

  /// A line for each key.
  [[nodiscard]] std::string as_text() const;

  /// A number of the shipped H100.
  [[nodiscard]] int h100s(const std::string& key) const;

 private:
  struct Value {
    std::vector<std::string> items;
    Location where;
    int order = 0;  ///< in which the keys were first written
    bool asked = false;
  };
  using Pair = std::pair<const std::string, Value>;

  /// In their order.
  [[nodiscard]] std::vector<const Pair*> below(const std::string& key) const;
  [[nodiscard]] std::int64_t whole_number(const std::string& key, const std::string& written, std::int64_t least,
                                          std::int64_t most) const;
  void put(YamlEntry entry);
  bool erase(const std::string& key);
  void refuse_if_unknown(const YamlEntry& null) const;
  const Value* ask(const std::string& key);
  const std::string* scalar(const std::string& key, bool required);

  std::map<std::string, Value> values_;
  int written_ = 0;
  int layer_ = 0;                      ///< counts the files, from the one that inherits nothing
  std::map<std::string, int> layers_;  ///< by key: the last that wrote or removed it
  std::vector<YamlEntry> idle_nulls_;  ///< those that found nothing to remove
  std::vector<std::string> asked_;
  std::vector<std::string> missing_;
  std::string file_;
};

}  // namespace smsp
