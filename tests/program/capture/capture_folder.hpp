// Writes small captures, of a kernel that copies.
#pragma once

#include <fmt/core.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "catch.hpp"
#include "sass/input/process.hpp"
#include "smsp/simulate.hpp"
#include "study/commands/whole_capture.hpp"

namespace smsp {

namespace fs = std::filesystem;
using Json = nlohmann::json;

/// The bytes of a parameter, lowest first.
inline std::string hex(std::uint64_t value, int bytes = 8) {
  std::string text;
  for (int byte = 0; byte < bytes; ++byte) text += fmt::format("{:02x}", value >> 8 * byte & 0xff);
  return text;
}

/// Copies 4 MiB between two of the buffers, which are numbered.
inline Json copy_between(std::uint64_t from, std::uint64_t to) {
  const auto address = [](std::uint64_t buffer) { return (0x7f00 + buffer) << 32; };
  const auto described = [&](std::uint64_t buffer) {
    return Json{{"address", fmt::format("{:#x}", address(buffer))}, {"bytes", 4 << 20}};
  };
  return {{"kernel", "copy"},
          {"code", "kernels.sass"},
          {"grid", {2048, 1, 1}},
          {"block", {128, 1, 1}},
          {"parameters", hex(address(to)) + hex(address(from)) + hex(0)},
          {"buffers", {described(from), described(to)}}};
}

class CaptureFolder {
 public:
  CaptureFolder() {
    fs::create_directory(path());
    fs::copy(SMSP_SOURCE_DIR "/tests/timing/chip/data/kernels.sm_90.sass", path() / "kernels.sass");
  }

  [[nodiscard]] fs::path path() const { return scratch_.folder() / "capture"; }
  void write(const std::string& name, const std::string& content) const { std::ofstream(path() / name) << content; }

  [[nodiscard]] Request request_for(const std::vector<Json>& launches) const {
    write("capture.json", Json{{"version", 1}, {"launches", launches}}.dump());
    return {.kernels = {{.file = path().string()}}};
  }

  /// The message with which the first launch fails, or the capture as a whole.
  [[nodiscard]] std::string fault() const {
    try {
      const CaptureResult result = simulate_capture({.kernels = {{.file = path().string()}}});
      const auto* error = std::get_if<InputError>(&result.launches.front().outcome);
      return error != nullptr ? error->what() : "none";
    } catch (const InputError& error) {
      return error.what();
    }
  }

  [[nodiscard]] std::string fault_with(const char* key, const Json& value) const {
    Json launch = copy_between(0, 1);
    launch[key] = value;
    write("capture.json", Json{{"version", 1}, {"launches", Json::array({launch})}}.dump());
    return fault();
  }

 private:
  ScratchFolder scratch_{"capture"};
};

inline GpuResult gpu_of(const CaptureResult::Row& row) {
  return std::get<Result>(row.outcome).gpu.value_or(GpuResult{});
}

inline bool says(const std::string& message, std::string_view part) {
  UNSCOPED_INFO(message);
  return message.find(part) != std::string::npos;
}

}  // namespace smsp
