// The one kind of failure that is the user's to mend. The command line exits with status 2 for it.
#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace smsp {

/// A place in an input file. Lines and columns count from 1; 0 is unknown.
struct Location {
  std::string file;
  int line = 0;
  int column = 0;
};

class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& cause) : std::runtime_error(cause), message_(cause) {}
  /// `what()` reads "file:line:column: cause", then the line's text and a caret when `text` is given.
  InputError(const Location& where, std::string_view cause, std::string_view text = {});

  /// The cause alone, without its place.
  [[nodiscard]] const std::string& message() const { return message_; }
  /// The file is empty when the fault lies in no file, as with a mistyped option.
  [[nodiscard]] const Location& where() const { return where_; }

 private:
  std::string message_;
  Location where_;
};

/// "; did you mean X?" for the candidate nearest to `word`, or nothing when there are none.
std::string suggest_nearest(std::string_view word, std::span<const std::string> candidates);

}  // namespace smsp
