#include "arch/values.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <charconv>
#include <climits>
#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "arch/cards.hpp"
#include "arch/shipped.hpp"

namespace smsp {
namespace {

constexpr int kDeepestInheritance = 16;

std::vector<YamlEntry> entries_of(const ShippedFile& shipped, const std::string& file) {
  std::vector<YamlEntry> entries;
  entries.reserve(shipped.entries.size());
  for (const ShippedEntry& entry : shipped.entries) {
    // These are half of all keys, and would slow down every small run. read_library_fits() takes them directly.
    if (shipped.name == "h100" && entry.key.starts_with("libraries.")) continue;
    entries.push_back({std::string(entry.key),
                       std::vector<std::string>(entry.items.begin(), entry.items.end()),
                       {file, entry.line, entry.column},
                       entry.is_null});
  }
  return entries;
}

bool is_within(std::string_view key, std::string_view section) {
  return key.starts_with(section) && (key.size() == section.size() || key[section.size()] == '.');
}

}  // namespace

void Values::overlay_named(const std::string& which, const Location& named_at, int depth) {
  for (const ShippedFile& shipped : shipped_files()) {
    if (!boost::iequals(shipped.name, which)) continue;
    const std::string file = std::string(shipped.name) + ".yaml";
    return overlay(entries_of(shipped, file), file, depth);
  }
  const std::filesystem::path path = std::filesystem::path(named_at.file).parent_path() / which;
  std::error_code ignored;
  std::ifstream stream(path, std::ios::binary);
  if (!stream || std::filesystem::is_directory(path, ignored)) {
    if (which.find('/') == std::string::npos) {
      if (const auto card = card_named(which)) return overlay_named(*card, named_at, depth);
      if (const auto target = target_named(which)) return overlay_named(card_for_target(*target), named_at, depth);
    }
    const std::string cause = fmt::format("no GPU or readable file is named {}{}", which, advice_on_card(which));
    throw named_at.file.empty() ? InputError(cause) : InputError(named_at, cause);
  }
  std::string text(kMostYamlBytes + 1, '\0');
  text.resize(stream.read(text.data(), std::ssize(text)).gcount());
  overlay(read_yaml(text, path.string()), path.string(), depth);
}

void Values::overlay(std::vector<YamlEntry> entries, const std::string& file, int depth) {
  for (YamlEntry& entry : entries) {
    if (entry.key == kInherits) {
      if (depth >= kDeepestInheritance) {
        throw InputError(entry.where, fmt::format("`inherits` goes round in a circle, or more than {} deep", depth));
      }
      overlay_named(entry.items.front(), entry.where, depth + 1);
      erase("measured");  // a changed chip is not the one that was measured
      ++layer_;
    } else if (!entry.is_null) {
      put(std::move(entry));
    } else {
      layers_[entry.key] = layer_;
      if (!erase(entry.key)) idle_nulls_.push_back(std::move(entry));
    }
  }
  file_ = file;
}

void Values::set(YamlEntry entry) {
  ++layer_;
  put(std::move(entry));
}

bool Values::is_later(const std::string& key, const std::string& other) const {
  return layers_.contains(key) && layers_.contains(other) && layers_.at(key) > layers_.at(other);
}

void Values::put(YamlEntry entry) {
  layers_[entry.key] = layer_;
  Value& value = values_.try_emplace(std::move(entry.key), Value{.order = written_++}).first->second;
  value.items = std::move(entry.items);
  value.where = std::move(entry.where);
}

std::vector<const Values::Pair*> Values::below(const std::string& key) const {
  std::vector<const Pair*> pairs;
  const std::string prefix = key + '.';
  for (auto at = values_.lower_bound(prefix); at != values_.end() && at->first.starts_with(prefix); ++at) {
    pairs.push_back(&*at);
  }
  std::ranges::sort(pairs, {}, [](const Pair* pair) { return pair->second.order; });
  return pairs;
}

bool Values::erase(const std::string& key) {
  const std::size_t before = values_.size();
  for (const Pair* pair : below(key)) values_.erase(values_.find(pair->first));
  values_.erase(key);
  return values_.size() < before;
}

std::vector<std::string> Values::children(const std::string& key) const {
  std::vector<std::string> names;
  for (const Pair* pair : below(key)) {
    const std::size_t start = key.size() + 1;
    std::string name = pair->first.substr(start, pair->first.find('.', start) - start);
    if (std::find(names.rbegin(), names.rend(), name) == names.rend()) names.push_back(std::move(name));
  }
  return names;
}

const Values::Value* Values::ask(const std::string& key) {
  asked_.push_back(key);
  const auto found = values_.find(key);
  if (found == values_.end()) return nullptr;
  found->second.asked = true;
  return &found->second;
}

const std::string* Values::scalar(const std::string& key, bool required) {
  const Value* value = ask(key);
  if (value == nullptr && required) missing_.push_back(key);
  if (value == nullptr) return nullptr;
  if (value->items.size() != 1) refuse(key, "must be one value, not a list");
  return value->items.data();
}

std::int64_t Values::large(const std::string& key, std::int64_t least, std::int64_t most,
                           std::optional<std::int64_t> fallback) {
  const std::string* written = scalar(key, !fallback);
  return written == nullptr ? fallback.value_or(least) : whole_number(key, *written, least, most);
}

std::int64_t Values::whole_number(const std::string& key, const std::string& written, std::int64_t least,
                                  std::int64_t most) const {
  const bool hex = written.starts_with("0x");
  const char* const end = written.data() + written.size();
  std::int64_t value = 0;
  const auto [stop, error] = std::from_chars(written.data() + (hex ? 2 : 0), end, value, hex ? 16 : 10);
  if (error != std::errc{} || stop != end || value < least || value > most) {
    refuse(key, fmt::format("must be a whole number from {} to {}, not {}", least, most, written));
  }
  return value;
}

int Values::number(const std::string& key, int least, int most, std::optional<int> fallback) {
  return static_cast<int>(large(key, least, most, fallback));
}

int Values::number_or_h100s(const std::string& key, int least, int most) {
  const std::string* written = scalar(key, false);
  return written == nullptr ? h100s(key) : static_cast<int>(whole_number(key, *written, least, most));
}

std::string Values::as_text() const {
  std::string all;
  for (const auto& [key, value] : values_)
    all += fmt::format("{} {}: {}\n", value.order, key, fmt::join(value.items, ", "));
  return all;
}

int Values::h100s(const std::string& key) const {
  const auto& entries = std::ranges::find(shipped_files(), "h100", &ShippedFile::name)->entries;
  const auto* const entry = std::ranges::find(entries, key, &ShippedEntry::key);
  if (entry == entries.end()) throw std::logic_error("h100.yaml lacks " + key);
  return static_cast<int>(whole_number(key, *entry->items.begin(), 0, INT_MAX));
}

bool Values::flag(const std::string& key, std::optional<bool> fallback) {
  const std::string* written = scalar(key, !fallback);
  if (written == nullptr) return fallback.value_or(false);
  const std::optional<bool> value = read_yaml_flag(*written);
  if (!value) refuse(key, "must be true or false, not " + *written);
  return *value;
}

std::string Values::text(const std::string& key) {
  const std::string* written = scalar(key, true);
  return written != nullptr ? *written : "";
}

std::vector<int> Values::numbers(const std::string& key, int least, int most) {
  std::vector<int> all;
  for (const std::string& item : list(key)) all.push_back(static_cast<int>(whole_number(key, item, least, most)));
  return all;
}

std::vector<std::string> Values::list(const std::string& key) {
  const Value* value = ask(key);
  return value != nullptr ? value->items : std::vector<std::string>{};
}

int Values::choice(const std::string& key, const std::vector<std::string>& names, std::optional<int> fallback) {
  const std::string* written = scalar(key, !fallback);
  return written != nullptr ? index_among(key, *written, names) : fallback.value_or(0);
}

int Values::index_among(const std::string& key, const std::string& name, const std::vector<std::string>& names) const {
  const auto found = std::find_if(names.begin(), names.end(), [&](const auto& n) { return boost::iequals(n, name); });
  if (found == names.end()) {
    refuse(key,
           fmt::format("names {}, which is none of {}{}", name, fmt::join(names, ", "), suggest_nearest(name, names)));
  }
  return static_cast<int>(found - names.begin());
}

void Values::refuse(const std::string& key, const std::string& cause) const {
  Location where{file_};
  if (const auto own = values_.find(key); own != values_.end()) {
    where = own->second.where;
  } else if (const std::vector<const Pair*> parts = below(key); !parts.empty()) {
    where = parts.front()->second.where;
  }
  throw InputError(where, key + " " + cause);
}

/// A later release may no longer hand down what a file removes, so only a name that smsp does not know is a mistake.
void Values::refuse_if_unknown(const YamlEntry& null) const {
  const auto is_meant = [&](std::string_view key) { return is_within(key, null.key); };
  const auto has_it = [&](const ShippedFile& file) {
    return std::ranges::any_of(file.entries, is_meant, &ShippedEntry::key);
  };
  if (std::ranges::any_of(asked_, is_meant) || std::ranges::any_of(shipped_files(), has_it)) return;
  throw InputError(null.where, null.key + " has no value, and nothing of that name is inherited");
}

void Values::refuse_unread() const {
  for (const YamlEntry& null : idle_nulls_) refuse_if_unknown(null);
  const auto first = std::ranges::min_element(
      values_, {}, [](const Pair& pair) { return std::pair(pair.second.asked, pair.second.order); });
  if (first != values_.end() && !first->second.asked) {
    throw InputError(first->second.where, "unknown key " + first->first + suggest_nearest(first->first, asked_));
  }
  if (!missing_.empty()) refuse(missing_.front(), "is missing");
}

}  // namespace smsp
