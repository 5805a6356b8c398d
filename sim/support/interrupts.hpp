// Lets temporary files be removed before Ctrl-C ends the program.
#pragma once

#include <chrono>
#include <csignal>
#include <optional>

namespace smsp {

struct Interrupt {
  int signal = 0;
  bool from_terminal = false;  ///< which sends it to the programs that this one has started, too
};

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

  /// Waits for one, which then does not take effect. `patience` must be less than a second.
  [[nodiscard]] std::optional<Interrupt> take(std::chrono::nanoseconds patience) const;

 private:
  sigset_t held_{};
  sigset_t before_{};
};

}  // namespace smsp
