// Text as numbered lines, free of what editors and web pages add to it.
#pragma once

#include <cstdint>
#include <istream>
#include <string>

namespace smsp {

struct Line {
  std::string text;
  int number = 0;
};

/// Holds one block of the input at a time, so that a listing's size costs no memory.
class LineReader {
 public:
  LineReader(std::istream& stream, std::string file) : stream_(stream), file_(std::move(file)) {}

  /// False at the end. Throws InputError for what is not UTF-8 text, or is past a limit.
  bool next(Line& line);

  [[nodiscard]] const std::string& file() const { return file_; }

 private:
  bool refill();

  std::istream& stream_;
  std::string file_;
  std::string block_;
  std::size_t position_ = 0;
  std::uint64_t bytes_ = 0;
  int lines_ = 0;
  bool after_return_ = false;
};

/// Throws InputError when a file of this size is past the limit.
void check_file_size(std::uint64_t bytes, const std::string& file);

}  // namespace smsp
