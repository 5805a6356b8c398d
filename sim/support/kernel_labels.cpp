#include "support/kernel_labels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <iterator>
#include <map>

#include "support/text.hpp"
#include "support/words.hpp"

namespace smsp {
namespace {

using NameWords = std::vector<std::string>;

constexpr std::size_t kLongestTitle = 80;
constexpr std::size_t kLongestTypeWord = std::string_view("unsigned").size();
constexpr std::size_t kMostTellingWords = 3;

bool is_in_word(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

/// The function's name, and then the names and the numbers in its brackets. Namespaces are left out.
NameWords words_of_signature(std::string_view name) {
  NameWords words = {short_kernel_name(name, name.size())};
  for (std::size_t at = std::min(name.find(words.front() + '<'), name.find(words.front() + '(')); at < name.size();) {
    const std::size_t end = std::find_if_not(name.begin() + at, name.end(), is_in_word) - name.begin();
    const std::string_view word = name.substr(at, end - at);
    const bool is_scope = name.substr(end).starts_with("::") || is_one_of(word, {"anonymous", "namespace"});
    if (!word.empty() && !is_scope && word != words.front()) words.emplace_back(word);
    at = end + 1;
  }
  return words;
}

/// The same for a name that is too long for the demangler. Each word follows its length, a namespace is followed by
/// another length, and a template's number stands between L and E.
NameWords words_of_mangled(std::string_view name) {
  NameWords words;
  const auto has_digit_at = [&](std::size_t at) { return at < name.size() && name[at] >= '0' && name[at] <= '9'; };
  for (std::size_t at = 2; at < name.size();) {
    if (!has_digit_at(at)) {
      const bool is_reference = name[at] == 'S' && has_digit_at(at + 1);
      at = is_reference ? name.find('_', at) : at + 1;
      continue;
    }
    std::size_t number = 0;
    const std::size_t begin = std::from_chars(name.data() + at, name.data() + name.size(), number).ptr - name.data();
    const bool is_number = name[at - 2] == 'L';
    at = is_number ? begin : begin + std::min(number, name.size() - begin);
    if (!has_digit_at(at)) words.emplace_back(is_number ? std::to_string(number) : name.substr(begin, number));
  }
  return words.empty() ? NameWords{std::string(name)} : words;
}

NameWords words_of_name(std::string_view name) {
  return name.starts_with("_Z") ? words_of_mangled(name) : words_of_signature(name);
}

/// PyTorch passes an operation to a few general kernels, inside several layers of adapters.
bool names_operation(const std::string& word) {
  const auto holds = [&](std::string_view part) { return word.find(part) != std::string::npos; };
  return (holds("unctor") || holds("ernel") || word.ends_with("Ops")) && !word.starts_with("gpu_kernel") &&
         !is_one_of(word, {"BinaryFunctor", "AUnaryFunctor", "BUnaryFunctor"});
}

std::string without_ending(const std::string& word) {
  for (const std::string_view ending : {"_kernel", "_kernel_cuda", "_kernel_impl", "_functor", "Functor"}) {
    if (word.size() > ending.size() && word.ends_with(ending)) return word.substr(0, word.size() - ending.size());
  }
  return word;
}

struct Label {
  std::string stem;
  NameWords arguments;

  /// Endings that say nothing give way first, and then the stem, since the arguments are what tells kernels apart.
  [[nodiscard]] std::string text(std::size_t most) const {
    const auto cut = [](const std::string& whole, std::size_t size) {
      return whole.size() <= size ? whole : whole.substr(0, std::max<std::size_t>(size, 3) - 3) + "...";
    };
    if (arguments.empty()) return cut(stem, most);
    std::string whole = fmt::format("{}<{}>", stem, joined(arguments, ", "));
    if (whole.size() <= most) return whole;
    NameWords words;
    std::ranges::transform(arguments, std::back_inserter(words), without_ending);
    const std::string start = without_ending(stem);
    const std::size_t room = most - std::min(start.size(), most / 3);
    const std::string brackets = '<' + cut(joined(words, ", "), room - 2) + '>';
    return cut(start, most - brackets.size()) + brackets;
  }
};

Label label_of(const NameWords& words) {
  const std::string& function = words.front();
  const auto arguments = std::span(words).subspan(1);
  if (is_one_of(function, {"Kernel", "Kernel2", "device_kernel"})) {
    const auto wrapped = std::ranges::find_if(arguments, [](const std::string& word) {
      return word.size() > kLongestTypeWord && !word.starts_with("enable_");
    });
    if (wrapped != arguments.end()) return {*wrapped};
  }
  const bool is_general = function.find("elementwise_kernel") != std::string::npos ||
                          is_one_of(function, {"reduce_kernel", "multi_tensor_apply_kernel"});
  const auto operation = std::ranges::find_if(arguments, names_operation);
  return is_general && operation != arguments.end() ? Label{function, {*operation}} : Label{function};
}

/// A kernel with all the words that could tell it from another: the parts of its stem, and then those of its name.
struct LabelledKernel {
  Label label;
  NameWords words;
  std::string text;
};

LabelledKernel labelled(std::string_view name, std::size_t most) {
  const NameWords words = words_of_name(name);
  LabelledKernel kernel{label_of(words), {""}};
  for (const char letter : kernel.label.stem) {
    letter == '_' ? kernel.words.push_back("") : kernel.words.back().push_back(letter);
  }
  kernel.words.insert(kernel.words.end(), words.begin() + 1, words.end());
  kernel.text = kernel.label.text(most);
  return kernel;
}

/// Gives each the first of its words that is not the same in all.
void tell_apart(std::span<LabelledKernel* const> alike, std::size_t most) {
  const NameWords& first = alike.front()->words;
  std::size_t common = first.size();
  for (const LabelledKernel* kernel : alike) {
    common = std::min<std::size_t>(common, std::ranges::mismatch(first, kernel->words).in1 - first.begin());
  }
  for (LabelledKernel* kernel : alike) {
    if (common < kernel->words.size()) kernel->label.arguments.push_back(kernel->words[common]);
    kernel->text = kernel->label.text(most);
  }
}

}  // namespace

std::string kernel_label(std::string_view name, std::size_t most) { return label_of(words_of_name(name)).text(most); }

std::vector<std::string> kernel_labels(std::span<const std::string> names, std::size_t most) {
  std::map<std::string_view, LabelledKernel> kernels;
  for (const std::string& name : names) {
    if (!kernels.contains(name)) kernels.emplace(name, labelled(name, most));
  }
  for (std::size_t round = 0; round <= kMostTellingWords; ++round) {
    std::map<std::string, std::vector<LabelledKernel*>> by_text;
    for (auto& [name, kernel] : kernels) by_text[kernel.text].push_back(&kernel);
    for (const auto& [text, alike] : by_text) {
      if (alike.size() > 1 && round < kMostTellingWords) tell_apart(alike, most);
      for (std::size_t index = 0; alike.size() > 1 && round == kMostTellingWords && index < alike.size(); ++index) {
        const std::string number = fmt::format(" #{}", index + 1);
        alike[index]->text = alike[index]->label.text(most - number.size()) + number;
      }
    }
  }
  std::vector<std::string> labels;
  labels.reserve(names.size());
  for (const std::string& name : names) labels.push_back(kernels.at(name).text);
  return labels;
}

std::string kernel_title(std::string_view name) {
  return name.size() <= kLongestTitle ? std::string(name) : kernel_label(name, kLongestTitle);
}

}  // namespace smsp
