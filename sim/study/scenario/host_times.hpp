// The host's own times without the recorder. A program that the recorder has stopped goes on with cold caches, so most
// of the times in a capture are several times too long.
#pragma once

#include <span>

#include "program/capture/entries.hpp"

namespace smsp {

class HostTimes {
 public:
  explicit HostTimes(std::span<const Entry> entries);

  /// For a time of that entry which the recorder has stretched, this is an estimate: the usual time between two calls,
  /// unless it is too long to be the recorder's doing.
  [[nodiscard]] double undisturbed(const Entry& entry, double recorded_microseconds) const;

 private:
  double usual_ = 0;
};

}  // namespace smsp
