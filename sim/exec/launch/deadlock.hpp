// The error of a cluster whose warps all wait.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "exec/launch/assumptions.hpp"
#include "support/error.hpp"

namespace smsp::exec {

class Deadlock : public InputError {
 public:
  static constexpr const char* kCause = "the warps wait for each other, and none can go on";

  Deadlock(std::string where, std::vector<Assumption> assumed)
      : InputError(kCause + where), waits(std::move(where)), assumptions(std::move(assumed)) {}

  std::string waits;                    ///< the message's further lines, which say where each warp is
  std::vector<Assumption> assumptions;  ///< that may have led there
};

}  // namespace smsp::exec
