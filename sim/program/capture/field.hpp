// Typed access to the JSON of a capture, with errors that name the place.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sass/input/scanner.hpp"
#include "sass/isa/dim3.hpp"
#include "support/error.hpp"

namespace smsp {

/// A value of the capture, and the keys that lead to it.
class Field {
 public:
  using Json = nlohmann::json;

  /// What all fields of one capture share.
  struct Source {
    std::string file;
    std::map<std::string, std::string> unknown_keys;  ///< each with a sentence about its first use
  };

  static constexpr std::uint64_t kMostInt = 0x7fff'ffff;

  Field(const Json& value, std::string path, Source& source) : value_(value), path_(std::move(path)), source_(source) {}

  [[noreturn]] void refuse(std::string_view cause) const {
    throw InputError({source_.file}, path_.empty() ? std::string(cause) : fmt::format("{}: {}", path_, cause));
  }

  [[nodiscard]] std::optional<Field> find(const char* key) const {
    if (!value_.is_object()) refuse_type("an object");
    const auto found = value_.find(key);
    if (found == value_.end() || found->is_null()) return std::nullopt;
    return Field(*found, path_.empty() ? key : fmt::format("{}.{}", path_, key), source_);
  }
  Field operator[](const char* key) const {
    const std::optional<Field> found = find(key);
    if (!found) refuse(fmt::format("\"{}\" is missing", key));
    return *found;
  }
  /// A misspelt key would change the result in silence, so each key of this object that is not `known` is noted.
  void expect_keys(std::span<const std::string> known) const {
    constexpr std::size_t kMostWarnings = 10;
    constexpr std::size_t kLongestKey = 60;
    if (!value_.is_object()) refuse_type("an object");
    for (const auto& item : value_.items()) {
      if (std::ranges::count(known, item.key()) > 0 || source_.unknown_keys.size() >= kMostWarnings) continue;
      const std::string key = item.key().substr(0, kLongestKey);
      if (source_.unknown_keys.contains(key)) continue;
      source_.unknown_keys[key] =
          fmt::format("{}: {}the key {} is unknown, and was ignored{}", source_.file, path_.empty() ? "" : path_ + ": ",
                      Json(key).dump(-1, ' ', true, Json::error_handler_t::replace), suggestion_for(key, known));
    }
  }
  [[nodiscard]] std::vector<Field> items() const {
    if (!value_.is_array()) refuse_type("a list");
    std::vector<Field> all;
    for (const Json& item : value_) all.emplace_back(item, fmt::format("{}[{}]", path_, all.size()), source_);
    return all;
  }
  [[nodiscard]] std::vector<Field> items_of(const char* key) const {
    const std::optional<Field> found = find(key);
    return found ? found->items() : std::vector<Field>{};
  }

  [[nodiscard]] const std::string& text() const {
    if (!value_.is_string()) refuse_type("a string");
    return value_.get_ref<const std::string&>();
  }
  [[nodiscard]] bool flag() const {
    if (!value_.is_boolean()) refuse_type("true or false");
    return value_.get<bool>();
  }
  [[nodiscard]] double positive_real() const {
    if (!value_.is_number() || value_.get<double>() <= 0) refuse_type("a number above 0");
    return value_.get<double>();
  }
  [[nodiscard]] double microseconds() const {
    constexpr double kMost = 1e15;
    if (!value_.is_number() || value_.get<double>() < 0 || value_.get<double>() > kMost)
      refuse_type("a number from 0 to 1e15");
    return value_.get<double>();
  }
  /// JSON has no hexadecimal numbers, so an address is written as a string.
  [[nodiscard]] std::uint64_t count(std::uint64_t least, std::uint64_t most) const {
    std::optional<std::uint64_t> number;
    if (value_.is_number_unsigned()) number = value_.get<std::uint64_t>();
    if (value_.is_number_float()) {  // some writers of JSON give every number a decimal point
      constexpr double kLargestExact = 0x1p53;
      const double real = value_.get<double>();
      if (real >= 0 && real < kLargestExact && real == std::floor(real)) number = static_cast<std::uint64_t>(real);
    }
    if (value_.is_string()) number = parse_unsigned(text());
    if (!number || *number < least || *number > most)
      refuse_type(fmt::format("a whole number from {} to {}", least, most));
    return *number;
  }
  [[nodiscard]] Dim3 shape() const {
    const std::vector<Field> sizes = items();
    if (sizes.empty() || sizes.size() > 3) refuse_type("one to three sizes");
    const auto size = [&](std::size_t axis) {
      return static_cast<std::uint32_t>(axis < sizes.size() ? sizes[axis].count(1, kMostInt) : 1);
    };
    return {size(0), size(1), size(2)};
  }

  /// Gives the place to an error about the file that this field names.
  template <typename Open>
  auto as_part(Open open) const {
    const std::string& name = text();
    try {
      return open(name);
    } catch (const InputError& error) {
      refuse(error.what());
    }
  }

  [[nodiscard]] const Json& json() const { return value_; }

 private:
  /// A key that lacks its unit, as dynamic_shared does, is nearest to the one that starts with it.
  static std::string suggestion_for(const std::string& key, std::span<const std::string> known) {
    const auto longer = std::ranges::find_if(known, [&](const std::string& each) { return each.starts_with(key); });
    return suggest_nearest(key, longer == known.end() ? known : std::span(longer, 1));
  }

  [[noreturn]] void refuse_type(std::string_view expected) const {
    constexpr std::size_t kLongestShown = 40;
    refuse(fmt::format("expected {}, got {:.{}}", expected, value_.dump(-1, ' ', true), kLongestShown));
  }

  const Json& value_;
  std::string path_;
  Source& source_;
};

}  // namespace smsp
