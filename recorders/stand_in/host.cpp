#include "stand_in/host.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <set>

#include "program/record/channel.hpp"
#include "stand_in/memory.hpp"
#include "stand_in/refusal.hpp"

namespace smsp::record {
namespace {

/// Each process has a connection of its own, and with it a context. A child of fork() cannot use its parent's, on a GPU
/// or here.
const Channel& channel_for(std::string_view kind) {
  static auto* const channel = new std::unique_ptr<Channel>;
  static pid_t owner = 0;
  static bool has_context = false;
  if (const pid_t self = getpid(); owner != self) {
    require(!has_context, cudaErrorInitializationError);
    *channel = std::make_unique<Channel>(journal().folder() / kSocketFile);
    owner = self;
  }
  has_context |= kind != "device" && kind != "occupancy";
  return **channel;
}

/// smsp passes on every signal but the one that it cannot catch.
[[gnu::constructor]] void end_with_smsp() {
  const char* smsp = std::getenv(kParentVariable);
  if (smsp != nullptr && std::to_string(getppid()) == smsp) prctl(PR_SET_PDEATHSIG, SIGKILL);
}

std::span<std::byte> bytes_in(const nlohmann::json& range) {
  return {reinterpret_cast<std::byte*>(pointer_to(range.at(0))), range.at(1).get<std::size_t>()};
}

}  // namespace

// Nothing here is ever destroyed, as a program may call CUDA from its own destructors.

Journal& journal() {
  static auto* const journal = new Journal;
  return *journal;
}

std::atomic<cudaError_t>& sticky_error() {
  static std::atomic<cudaError_t> error = cudaSuccess;
  return error;
}

nlohmann::json ask(const char* kind, const nlohmann::json& about) {
  const Channel& channel = channel_for(kind);
  channel.send({{kind, about}});
  for (;;) {
    nlohmann::json message = channel.receive();
    if (message.contains("read")) {
      channel.send_bytes(bytes_in(message["read"]));
    } else if (message.contains("write")) {
      channel.receive_bytes(bytes_in(message["write"]));
    } else if (message.contains("print") || message.contains("print_error")) {
      const std::string text = message.front();
      std::fwrite(text.data(), 1, text.size(), message.contains("print") ? stdout : stderr);
    } else if (message.contains("refusal")) {
      const auto error = static_cast<cudaError_t>(message["refusal"].get<int>());
      if (message.contains("sticky")) sticky_error() = error;
      throw Refusal{error};
    } else {
      return answer_in(std::move(message));
    }
  }
}

void announce(const char* kind, const nlohmann::json& about) { channel_for(kind).send({{kind, about}}); }

const DeviceFacts& device() {
  static const auto* const facts = [] {
    auto* const answer = new DeviceFacts(ask("device").get<DeviceFacts>());
    journal().name_gpu(answer->card);
    return answer;
  }();
  return *facts;
}

void tell_once(const std::string& sentence) {
  static auto* const told = new std::set<std::string>;
  if (told->insert(sentence).second) std::fprintf(stderr, "smsp: %s\n", sentence.c_str());
}

void stop(const std::string& reason) {
  constexpr int kBadInput = 2;
  std::fflush(nullptr);
  std::fprintf(stderr, "smsp: error: %s\n", reason.c_str());
  std::_Exit(kBadInput);
}

}  // namespace smsp::record
