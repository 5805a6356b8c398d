#include "study/scenario/parameter_names.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <utility>

#include "sass/input/limits.hpp"
#include "sass/input/read.hpp"
#include "sass/input/whole_file.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

/// The last word of each item of the list that `text` starts in, outside any brackets and comments.
std::vector<std::string> last_words_of_list(std::string_view text) {
  std::vector<std::string> words(1);
  bool is_in_word = false;
  int depth = 0;
  for (std::size_t at = 0; at < text.size() && depth >= 0; ++at) {
    if (text.substr(at, 2) == "//") at = std::min(text.find('\n', at), text.size() - 1);
    if (text.substr(at, 2) == "/*") at = std::min(text.find("*/", at), text.size() - 2) + 1;
    const char letter = text[at];
    const bool goes_on =
        std::exchange(is_in_word, std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_');
    if (is_in_word && depth == 0) words.back() = (goes_on ? words.back() : "") + letter;
    if (letter == ',' && depth == 0) words.emplace_back();
    if (letter == '(' || letter == '<' || letter == '[') ++depth;
    if (letter == ')' || letter == '>' || letter == ']') --depth;
  }
  return words;
}

}  // namespace

std::vector<std::string> parameter_names_of(const Program& program) {
  const auto is_from_input = [&](const Instruction& instruction) {
    std::error_code error;
    return instruction.source.line > 0 && std::filesystem::equivalent(instruction.source.file, program.file, error);
  };
  if (program.instructions.empty() || !is_from_input(program.instructions.front())) return {};
  const std::string source = read_whole_file(program.file, limits::kFileBytes);
  const std::string signature = demangled(program.name);
  const std::string opening = short_kernel_name(signature, signature.size()) + '(';
  for (std::size_t at = source.find("__global__"); at != std::string::npos; at = source.find("__global__", at + 1)) {
    const std::size_t name = source.find(opening, at);
    if (name >= source.find_first_of("{;", at) || std::isspace(static_cast<unsigned char>(source[name - 1])) == 0)
      continue;
    std::vector<std::string> names = last_words_of_list(std::string_view(source).substr(name + opening.size()));
    if (names.size() == program.parameters.size()) return names;
  }
  return {};
}

}  // namespace smsp
