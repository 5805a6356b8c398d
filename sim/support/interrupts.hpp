// Lets temporary files be removed before Ctrl-C ends the program.
#pragma once

#include <csignal>

namespace smsp {

/// While this lives, an interrupt, a termination or a hang-up waits. It takes effect when this ends, so whatever is
/// declared after this has been cleaned up by then. No handler is installed, which suits a library.
class InterruptsHeld {
 public:
  InterruptsHeld();
  ~InterruptsHeld();
  InterruptsHeld(const InterruptsHeld&) = delete;
  InterruptsHeld& operator=(const InterruptsHeld&) = delete;

  /// Whether one is waiting, in which case long work should stop.
  [[nodiscard]] bool pending() const;

 private:
  sigset_t held_{};
  sigset_t before_{};
};

}  // namespace smsp
