#include "smsp/cancel.hpp"

#include <utility>

namespace smsp {
namespace {

thread_local std::stop_token stop_of_this_thread;

}  // namespace

CancelOn::CancelOn(std::stop_token stop) : before_(std::exchange(stop_of_this_thread, std::move(stop))) {}

CancelOn::~CancelOn() { stop_of_this_thread = std::move(before_); }

std::stop_token CancelOn::current() { return stop_of_this_thread; }

void throw_if_cancelled() {
  if (stop_of_this_thread.stop_requested()) throw Cancelled();
}

}  // namespace smsp
