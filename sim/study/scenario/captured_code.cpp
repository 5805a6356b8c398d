#include "study/scenario/captured_code.hpp"

#include "support/parallel.hpp"

namespace smsp {

CapturedCode read_captured_code(const Capture& capture, const std::optional<std::string>& target) {
  CapturedCode code;
  std::vector<CapturedCode::iterator> to_read;
  for (const CapturedLaunch& launch : capture.launches) {
    if (launch.fault) continue;
    const auto [entry, is_new] = code.try_emplace({launch.code, launch.kernel});
    if (is_new) to_read.push_back(entry);
  }
  for_each_index(to_read.size(), [&](std::size_t index) {
    auto& [key, outcome] = *to_read[index];
    const std::string file = key.first.string();
    try {
      Input input = read_file(file, {.kernel = key.second, .target = target, .may_compile = false});
      if (input.is_trace) throw InputError({file}, "is a trace, and a launch needs a kernel's code");
      outcome = std::move(input);
    } catch (const InputError& error) {
      outcome = error;
    }
  });
  return code;
}

}  // namespace smsp
