#include "study/options/values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <charconv>
#include <limits>

#include "support/error.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

constexpr std::uint64_t kAnyCount = std::numeric_limits<std::uint64_t>::max();
constexpr std::uint64_t kLongestRange = 10'000;
constexpr std::uint32_t kLargestSize = 0x7fff'ffff;

template <class Number, class... Base>
std::optional<Number> whole_text_as(std::string_view text, Base... base) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

bool is_hexadecimal(std::string_view text) { return text.starts_with("0x") || text.starts_with("0X"); }

std::optional<std::uint64_t> as_count(std::string_view text) {
  return is_hexadecimal(text) ? whole_text_as<std::uint64_t>(text.substr(2), 16) : whole_text_as<std::uint64_t>(text);
}

/// Listings print addresses in hexadecimal with no prefix, so that is how people copy them.
std::uint64_t parse_address(std::string_view option, std::string_view text) {
  const auto address = whole_text_as<std::uint64_t>(is_hexadecimal(text) ? text.substr(2) : text, 16);
  if (!address) throw InputError(fmt::format("{}: expected an address such as 0x150, got '{}'", option, text));
  return *address;
}

template <class Real>
Real parse_real(std::string_view option, std::string_view text) {
  const auto value = whole_text_as<Real>(text);
  if (!value) throw InputError(fmt::format("{}: expected a number such as 0.5, got '{}'", option, text));
  return *value;
}

AccessPattern parse_pattern(std::string_view text) {
  if (text == "coalesced") return AccessPattern::coalesced;
  if (text == "broadcast") return AccessPattern::broadcast;
  if (text == "random") return AccessPattern::random;
  throw InputError(fmt::format("--access: expected coalesced, broadcast or random, got '{}'", text));
}

void append_expanded(std::string_view option, std::string_view item, std::vector<std::string>& items) {
  if (item.empty()) throw InputError(fmt::format("{}: a value is missing from the list", option));
  const auto dots = item.find("..");
  if (dots == std::string_view::npos) {
    items.emplace_back(item);
    return;
  }
  const auto first = parse_count(option, item.substr(0, dots), 0, kAnyCount / 2);
  const auto last = parse_count(option, item.substr(dots + 2), first, first + kLongestRange - 1);
  for (auto value = first; value <= last; ++value) items.push_back(std::to_string(value));
}

}  // namespace

std::uint64_t parse_count(std::string_view option, std::string_view text, std::uint64_t lowest, std::uint64_t highest) {
  const auto value = as_count(text);
  if (value && *value >= lowest && *value <= highest) return *value;
  throw InputError(fmt::format("{}: expected a whole number from {} to {}, got '{}'", option, lowest, highest, text));
}

std::vector<std::string> split_at(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  boost::split(parts, text, boost::is_any_of(separators));
  return parts;
}

std::vector<std::string> alternatives_in(std::string_view text) { return split_at(text, "/"); }

std::vector<std::string> expand_list(std::string_view option, std::string_view text) {
  std::vector<std::string> items;
  std::size_t begin = 0;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '[' || text[at] == '{') ++depth;
    if (text[at] == ']' || text[at] == '}') --depth;
    if (text[at] != ',' || depth > 0) continue;
    append_expanded(option, text.substr(begin, at - begin), items);
    begin = at + 1;
  }
  append_expanded(option, text.substr(begin), items);
  return items;
}

std::uint64_t parse_integer_bits(std::string_view type, std::string_view text, int bytes) {
  const std::uint64_t mask = kAnyCount >> (64 - 8 * bytes);
  const bool is_signed = type.front() == 'i';
  const bool negative = is_signed && text.starts_with('-');
  const auto magnitude = as_count(text.substr(negative ? 1 : 0));
  const std::uint64_t highest = is_signed && !is_hexadecimal(text) ? mask / 2 + (negative ? 1 : 0) : mask;
  if (!magnitude || *magnitude > highest) {
    throw InputError(fmt::format("--arg: expected a whole number that fits {}, got '{}'", type, text));
  }
  return (negative ? 0 - *magnitude : *magnitude) & mask;
}

std::uint64_t parse_real_bits(std::string_view type, std::string_view text) {
  if (type == "f32") return std::bit_cast<std::uint32_t>(parse_real<float>("--arg f32", text));
  return std::bit_cast<std::uint64_t>(parse_real<double>("--arg f64", text));
}

std::vector<std::uint32_t> parse_sizes(std::string_view option, std::string_view text) {
  std::vector<std::uint32_t> sizes;
  for (const std::string& size : split_at(text, ",")) sizes.push_back(parse_count(option, size, 1, kLargestSize));
  return sizes;
}

Dim3 checked_shape(std::string_view option, std::vector<std::uint32_t> sizes) {
  if (sizes.empty() || sizes.size() > 3 || std::ranges::count(sizes, 0) > 0) {
    throw InputError(fmt::format("{}: expected X[,Y,Z], each at least 1", option));
  }
  sizes.resize(3, 1);
  if (sizes[0] > kLargestSize || sizes[1] > 0xffff || sizes[2] > 0xffff) {
    throw InputError(fmt::format("{}: CUDA allows at most 2147483647 in X and 65535 in Y and Z", option));
  }
  return {sizes[0], sizes[1], sizes[2]};
}

std::optional<Dim3> shape_if_given(std::string_view option, const std::vector<std::uint32_t>& sizes) {
  return sizes.empty() ? std::nullopt : std::optional(checked_shape(option, sizes));
}

DataBehaviour parse_data_behaviour(const KernelRequest& request) {
  DataBehaviour data;
  for (const auto& text : request.trips) {
    const auto [address, count] = split_assignment("--trips", text, "ADDRESS=COUNT");
    data.trips[parse_address("--trips", address)] = parse_count("--trips", count, 1, kAnyCount);
  }
  for (const auto& text : request.taken) {
    const auto [address, share] = split_assignment("--taken", text, "ADDRESS=SHARE");
    data.share_taken[parse_address("--taken", address)] = parse_real<double>("--taken", share);
  }
  for (const auto& text : request.access) {
    const auto [address, pattern] = split_assignment("--access", text, "ADDRESS=PATTERN");
    data.access[parse_address("--access", address)] = parse_pattern(pattern);
  }
  check_data_behaviour(data);
  return data;
}

void check_data_behaviour(const DataBehaviour& data) {
  for (const auto& [address, count] : data.trips) {
    if (count == 0) throw InputError(fmt::format("--trips: the loop at {:#x} must run at least once", address));
  }
  for (const auto& [address, share] : data.share_taken) {
    if (!(share >= 0 && share <= 1)) throw InputError(fmt::format("--taken: a share is from 0 to 1, got {}", share));
  }
}

}  // namespace smsp
