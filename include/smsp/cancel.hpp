// Stops a long call into the library from another thread.
#pragma once

#include <stdexcept>
#include <stop_token>

namespace smsp {

class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("the simulation was cancelled") {}
};

/// While this lives, the calls that its thread makes throw Cancelled soon after a stop is requested.
class CancelOn {
 public:
  explicit CancelOn(std::stop_token stop);
  ~CancelOn();
  CancelOn(const CancelOn&) = delete;
  CancelOn& operator=(const CancelOn&) = delete;

  /// The token that this thread obeys, for the threads that it starts.
  static std::stop_token current();

 private:
  std::stop_token before_;
};

/// Every loop that can run for long calls this.
void throw_if_cancelled();

}  // namespace smsp
