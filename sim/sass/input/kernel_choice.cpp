#include "sass/input/kernel_choice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/core/demangle.hpp>
#include <map>
#include <set>

#include "sass/input/scanner.hpp"

namespace smsp {
namespace {

constexpr std::size_t kNamesListed = 40;
constexpr int kMeasuredTarget = 90;

bool is_maxwell_or_pascal(int target) { return target >= 50 && target < 70; }

bool is_data_centre_blackwell(int target) { return target >= 100 && target < 120; }

/// Higher is better: the one asked for, then the newest that runs on it, then the nearest that is modelled.
int target_preference(const std::string& target, const ReadOptions& options) {
  const int number = target_number(target);
  const int wanted = options.target ? target_number(*options.target) : kMeasuredTarget;
  if (is_maxwell_or_pascal(number)) return -1;
  if (number / 10 != wanted / 10 && is_data_centre_blackwell(number)) return 0;
  return number <= wanted ? 1000 + number : 1000 - number;
}

/// A signature without what demanglers and people write in different ways: spaces, and the types of a template's
/// numbers. Both f<(unsigned int)4, (bool)1> and f<4u, true> become f<4,true>.
std::string comparable(std::string text) {
  std::erase(text, ' ');
  if (text.find('<') == std::string::npos) return text;
  boost::replace_all(text, "(bool)0", "false");
  boost::replace_all(text, "(bool)1", "true");
  std::string plain;
  for (std::size_t at = 0; at < text.size();) {
    plain += text[at++];
    if (plain.back() != '<' && plain.back() != ',') continue;
    const std::size_t number = text[at] == '(' ? text.find_first_of("()", at + 1) + 1 : at;
    const std::size_t suffix = text.find_first_not_of("-0123456789", number);
    if (number < at || suffix == number || suffix == std::string::npos) continue;
    plain += text.substr(number, suffix - number);
    at = text.find_first_not_of("uUlL", suffix);
  }
  return plain;
}

/// ns::saxpy for void ns::saxpy<4>(float*).
std::string_view bare_name(std::string_view signature) {
  if (signature.starts_with("void ")) signature.remove_prefix(5);
  return signature.substr(0, signature.find_first_of("<(", 1));
}

std::string list_of(const std::vector<std::string>& names) {
  std::string text;
  for (std::size_t i = 0; i < std::min(names.size(), kNamesListed); ++i) text += "\n  " + demangled(names[i]);
  if (names.size() > kNamesListed) text += fmt::format("\n  and {} more", names.size() - kNamesListed);
  return text;
}

/// Lists the best-matching names once each, in the file's order. If nothing matches, it lists every name.
std::vector<std::string> best_names(std::span<const FunctionName> functions, const ReadOptions& options, int& best) {
  std::vector<std::string> names;
  std::set<std::string_view> seen;
  const bool among_kernels = std::ranges::any_of(
      functions, [&](const auto& function) { return function.is_kernel && name_match(function.name, options) > 0; });
  for (const FunctionName& function : functions) {
    if ((among_kernels && !function.is_kernel) || !seen.insert(function.name).second) continue;
    const int match = name_match(function.name, options);
    if (match > best) names.clear();
    best = std::max(best, match);
    if (match == best) names.push_back(function.name);
  }
  return names;
}

}  // namespace

std::string demangled(const std::string& name) {
  return name.starts_with("_Z") ? boost::core::demangle(name.c_str()) : name;
}

int name_match(const std::string& name, const ReadOptions& options) {
  if (!options.kernel) return 1;
  const std::string& wanted = *options.kernel;
  if (name == wanted) return 5;
  const std::string signature = demangled(name);
  const std::string compact = comparable(signature.starts_with("void ") ? signature.substr(5) : signature);
  const std::string part = comparable(wanted.starts_with("void ") ? wanted.substr(5) : wanted);
  if (compact == part) return 4;
  if (bare_name(signature) == wanted || compact.starts_with(part + '(')) return 3;
  if (name.find(wanted) != std::string::npos || compact.find(part) != std::string::npos) return 2;
  return same_word(name, wanted) ? 1 : 0;
}

std::size_t choose_function(std::span<const FunctionName> functions, const std::string& file,
                            const ReadOptions& options) {
  int best = 0;
  const std::vector<std::string> names = best_names(functions, options, best);
  if (best == 0) {
    throw InputError(
        {file}, fmt::format("no kernel matches '{}'; the file holds:{}", options.kernel.value_or(""), list_of(names)));
  }
  if (names.size() > 1) {
    const std::string which = options.kernel ? fmt::format(" match '{}'", *options.kernel) : "";
    throw SeveralKernels(
        {file}, fmt::format("{} kernels{}; pick one with --kernel:{}", names.size(), which, list_of(names)), names);
  }
  const auto rank = [&](const FunctionName& function) {
    return std::pair(function.name == names.front(), target_preference(function.target, options));
  };
  const auto chosen = std::max_element(functions.begin(), functions.end(),
                                       [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
  if (is_maxwell_or_pascal(target_number(chosen->target))) {
    const std::string_view generation = target_number(chosen->target) < 60 ? "Maxwell" : "Pascal";
    throw InputError({file}, not_modelled(fmt::format("this is {}'s code ({}), which", generation, chosen->target)));
  }
  return static_cast<std::size_t>(chosen - functions.begin());
}

std::vector<std::size_t> choose_each_function(std::span<const FunctionName> functions, const std::string& file,
                                              const ReadOptions& options) {
  std::map<std::string_view, std::vector<std::size_t>> by_name;
  for (std::size_t index = 0; index < functions.size(); ++index) {
    if (name_match(functions[index].name, options) > 0) by_name[functions[index].name].push_back(index);
  }
  std::vector<std::size_t> chosen;
  for (const auto& [name, indices] : by_name) {
    std::vector<FunctionName> copies;
    for (const std::size_t index : indices) copies.push_back(functions[index]);
    chosen.push_back(indices[choose_function(copies, file, {.target = options.target})]);
  }
  std::ranges::sort(chosen);
  return chosen;
}

}  // namespace smsp
