#include "support/interrupts.hpp"

#include <algorithm>
#include <array>

namespace smsp {
namespace {

constexpr std::array kInterrupts = {SIGINT, SIGTERM, SIGHUP};

}  // namespace

InterruptsHeld::InterruptsHeld() {
  sigemptyset(&held_);
  for (const int signal : kInterrupts) {
    // An ignored signal, as under nohup, would count as pending if it were held.
    struct sigaction action {};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_IGN) sigaddset(&held_, signal);
  }
  pthread_sigmask(SIG_BLOCK, &held_, &before_);
}

InterruptsHeld::~InterruptsHeld() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

bool InterruptsHeld::pending() const {
  sigset_t waiting{};
  sigpending(&waiting);
  return std::ranges::any_of(
      kInterrupts, [&](int signal) { return sigismember(&held_, signal) == 1 && sigismember(&waiting, signal) == 1; });
}

std::optional<Interrupt> InterruptsHeld::take(std::chrono::nanoseconds patience) const {
  const timespec timeout{.tv_nsec = patience.count()};
  siginfo_t origin{};
  const int signal = sigtimedwait(&held_, &origin, &timeout);
  if (signal <= 0) return std::nullopt;
  return Interrupt{signal, origin.si_code == SI_KERNEL};
}

}  // namespace smsp
