#include "cli/sides.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "program/capture/capture.hpp"
#include "support/error.hpp"
#include "support/words.hpp"

namespace smsp {
namespace {

bool takes_many_values(const std::string& name) {
  return is_one_of(name, {"--arg", "--trips", "--taken", "--access", "--set", "-I", "-D", "--nvcc"});
}

/// A capture describes its own launches, so beside another input each takes the options that are meant for it.
bool is_for_the_other_kind(const std::string& name, bool for_capture) {
  if (!for_capture) return name == "--launch";
  return is_one_of(name,
                   {"--block", "--grid", "--cluster", "--arg", "--smem", "--regs", "--form", "-I", "-D", "--nvcc"});
}

/// Nothing if the option holds for both sides.
std::optional<std::size_t> own_side(const std::vector<GivenOption>& given, std::size_t index, std::size_t second_file) {
  const std::string& name = given[index].name;
  const auto count_in = [&](std::size_t begin, std::size_t end) {
    return std::count_if(given.begin() + static_cast<std::ptrdiff_t>(begin),
                         given.begin() + static_cast<std::ptrdiff_t>(end),
                         [&](const GivenOption& other) { return other.name == name; });
  };
  if (!given[index].value || is_one_of(name, {"--html", "--jobs", "--markdown", "--max-slowdown"})) return std::nullopt;
  const auto times = count_in(0, given.size());
  if (const auto earlier = count_in(0, second_file); earlier > 0 && earlier < times) return index < second_file ? 0 : 1;
  if (times == 1 || takes_many_values(name)) return std::nullopt;
  if (times > 2) throw InputError(fmt::format("{} is given {} times, and there are two sides", name, times));
  return count_in(0, index);
}

}  // namespace

std::array<std::vector<std::string>, 2> words_of_sides(const std::vector<GivenOption>& given) {
  std::vector<std::string> files;
  std::size_t second_file = given.size();
  for (std::size_t index = 0; index < given.size(); ++index) {
    if (!given[index].name.empty()) continue;
    files.push_back(given[index].value.value_or(""));
    if (files.size() == 2) second_file = index;
  }
  const bool one_is_capture = is_capture(files.front()) != is_capture(files.back());
  std::array<std::vector<std::string>, 2> sides;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    const std::string& file = side == 0 ? files.front() : files.back();
    for (std::size_t index = 0; index < given.size(); ++index) {
      const auto& [name, value] = given[index];
      if (name.empty() || own_side(given, index, second_file).value_or(side) != side) continue;
      if (one_is_capture && is_for_the_other_kind(name, is_capture(file))) continue;
      sides[side].push_back(name);
      if (value) sides[side].push_back(*value);
    }
    sides[side].insert(sides[side].end(), {"--", file});
  }
  if (files.size() == 1 && sides[0] == sides[1]) {
    throw InputError("a FILE is missing; give two, or one with an option twice, as in --arch h100 --arch a100");
  }
  return sides;
}

}  // namespace smsp
