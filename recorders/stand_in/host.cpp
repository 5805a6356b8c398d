#include "stand_in/host.hpp"

#include <cstdio>
#include <cstdlib>

namespace smsp::record {

// Nothing here is ever destroyed, as a program may call CUDA from its own destructors.

Journal& journal() {
  static auto* const journal = new Journal;
  return *journal;
}

nlohmann::json ask(const char* kind, const nlohmann::json& about) { return journal().ask(kind, about); }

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
