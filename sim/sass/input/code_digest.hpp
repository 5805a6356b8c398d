// A hash of a function's code that stays the same when only other parts of its build change.
//
// Adding a kernel to a file renumbers the labels of all the others, and moves their variables. So the hash leaves out
// addresses, comments and the offsets in every constant bank but the parameters', and it numbers the labels and symbols
// as they come. It keeps the control bits, since a different schedule is a different speed.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

namespace smsp {

class CodeDigest {
 public:
  /// Each line of the function's listing, in order.
  void add(std::string_view line);

  [[nodiscard]] std::size_t value() const { return hash_; }

 private:
  void add_name(std::string_view name);

  std::size_t hash_ = 0;
  std::map<std::string, std::size_t, std::less<>> numbers_;  ///< of the labels and the symbols
};

}  // namespace smsp
