#include "sass/input/lines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <climits>
#include <string_view>
#include <utility>

#include "sass/input/limits.hpp"
#include "support/error.hpp"

namespace smsp {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{1} << 16;

/// What pasting through a browser or a word processor does to spaces, minus signs and dots, and the byte-order mark.
constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kLookalikes = {{
    {"\u00a0", " "},
    {"\u2009", " "},
    {"\u202f", " "},
    {"\u200b", ""},
    {"\ufeff", ""},
    {"\u2212", "-"},
    {"\u2013", "-"},
    {"\u2026", "..."},
    {"\u22ee", "..."},
}};

std::string without_lookalikes(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const auto* const found = std::find_if(kLookalikes.begin(), kLookalikes.end(),
                                           [&](const auto& entry) { return text.starts_with(entry.first); });
    plain += found == kLookalikes.end() ? text.substr(0, 1) : found->second;
    text.remove_prefix(found == kLookalikes.end() ? 1 : found->first.size());
  }
  return plain;
}

bool is_ascii(std::string_view text) {
  unsigned char all = 0;
  for (const char letter : text) all |= static_cast<unsigned char>(letter);
  return all < 0x80;
}

/// A terminal's colours, as in the output of a diff or of grep: ESC [, some numbers and a letter.
std::string without_colours(std::string_view text) {
  std::string plain;
  for (std::size_t start = text.find("\x1b["); start != std::string_view::npos; start = text.find("\x1b[")) {
    plain += text.substr(0, start);
    text.remove_prefix(std::min(text.find_first_not_of("0123456789;", start + 2), text.size() - 1) + 1);
  }
  return plain += text;
}

}  // namespace

void check_file_size(std::uint64_t bytes, const std::string& file) {
  if (bytes <= limits::kFileBytes) return;
  throw InputError({file},
                   fmt::format("larger than the limit of {} GiB; dump one kernel with cuobjdump -sass -fun NAME",
                               limits::kFileBytes >> 30));
}

bool LineReader::refill() {
  block_.resize(kBlockBytes);
  stream_.read(block_.data(), kBlockBytes);
  if (stream_.bad()) throw InputError({file_}, "cannot be read");
  block_.resize(static_cast<std::size_t>(stream_.gcount()));
  position_ = 0;
  bytes_ += block_.size();
  check_file_size(bytes_, file_);
  if (block_.find('\0') != std::string::npos) {
    throw InputError({file_},
                     "holds NUL bytes, so it is UTF-16 or binary: save a listing as UTF-8, and give a binary by its "
                     "file name");
  }
  return !block_.empty();
}

bool LineReader::next(Line& line) {
  line.text.clear();
  bool ended = false;
  while (!ended && (position_ < block_.size() || refill())) {
    if (std::exchange(after_return_, false) && block_[position_] == '\n') {
      ++position_;
      continue;
    }
    const std::string_view rest = std::string_view(block_).substr(position_);
    const auto* const end = std::find_if(rest.begin(), rest.end(), [](char c) { return c == '\n' || c == '\r'; });
    line.text.append(rest.begin(), end);
    ended = end != rest.end();
    after_return_ = ended && *end == '\r';
    position_ += static_cast<std::size_t>(end - rest.begin()) + (ended ? 1 : 0);
    if (line.text.size() > limits::kLineBytes) {
      throw InputError(
          {file_, lines_ + 1},
          fmt::format(
              "the line is longer than the limit of {} bytes; give text with one instruction on a line, not JSON",
              limits::kLineBytes));
    }
  }
  if (!ended && line.text.empty()) return false;
  if (lines_ < INT_MAX - 1) ++lines_;
  line.number = lines_;
  if (!is_ascii(line.text)) line.text = without_lookalikes(line.text);
  if (line.text.find('\x1b') != std::string::npos) line.text = without_colours(line.text);
  return true;
}

}  // namespace smsp
