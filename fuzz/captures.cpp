// Any text is either refused with an InputError, or is a capture whose code lies inside its folder.
#include <cstdint>
#include <cstdlib>

#include "program/capture/capture.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const std::string kFolder = std::filesystem::canonical(".").string();
  try {
    const smsp::Capture capture = smsp::parse_capture({reinterpret_cast<const char*>(data), size}, "capture.json");
    for (const smsp::CapturedLaunch& launch : capture.launches) {
      if (!launch.fault && !launch.code.string().starts_with(kFolder)) std::abort();
    }
  } catch (const smsp::InputError&) {
    return 0;
  }
  return 0;
}
