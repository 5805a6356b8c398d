// Reading a capture, and simulating its launches in order.
#include <fmt/core.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "catch.hpp"
#include "sass/input/process.hpp"
#include "smsp/simulate.hpp"
#include "study/commands/whole_capture.hpp"
#include "study/options/request.hpp"

namespace smsp {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

/// The bytes of a parameter, lowest first.
std::string hex(std::uint64_t value, int bytes = 8) {
  std::string text;
  for (int byte = 0; byte < bytes; ++byte) text += fmt::format("{:02x}", value >> 8 * byte & 0xff);
  return text;
}

/// Copies 4 MiB between two of the buffers, which are numbered.
Json copy_between(std::uint64_t from, std::uint64_t to) {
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

GpuResult gpu_of(const CaptureResult::Row& row) { return std::get<Result>(row.outcome).gpu.value_or(GpuResult{}); }

bool says(const std::string& message, std::string_view part) {
  UNSCOPED_INFO(message);
  return message.find(part) != std::string::npos;
}

TEST_CASE("A launch finds in L2 what the one before it wrote, until others push it out") {
  std::vector<Json> launches(16);
  for (int buffer = 0; buffer < 16; ++buffer) launches[buffer] = copy_between(buffer, buffer + 1);
  const CaptureFolder folder;
  const CaptureResult result = simulate_capture(query_of(folder.request_for(launches)));
  CHECK(gpu_of(result.launches[0]).device_read_bytes == 4 << 20);
  CHECK(gpu_of(result.launches[1]).device_read_bytes == 0);
}

TEST_CASE("One launch of a capture has the result of its row") {
  const CaptureFolder folder;
  Request request = folder.request_for({copy_between(0, 1), copy_between(1, 2)});
  const CaptureResult whole = simulate_capture(query_of(request));
  request.kernels.front().launch = 1;
  CHECK(simulate(request).microseconds == std::get<Result>(whole.launches[1].outcome).microseconds);
  request.kernels.front().launch = 2;
  CHECK_THROWS_AS(simulate(request), InputError);
}

TEST_CASE("A whole number may be written with a decimal point, but a fraction is refused") {
  const CaptureFolder folder;
  Json launch = copy_between(0, 1);
  launch["grid"] = {2048.0, 1.0};
  const Capture capture = read_capture(folder.request_for({launch}).kernels.front().file);
  CHECK(capture.launches.at(0).launch.grid.value().size() == 2048);
  CHECK(says(folder.fault_with("grid", {2048.5}), "grid[0]: expected a whole number"));
}

TEST_CASE("A GPU with an empty name counts as none") {
  const Json capture = {{"version", 1}, {"gpu", ""}, {"launches", Json::array({copy_between(0, 1)})}};
  CHECK(!parse_capture(capture.dump(), "capture.json").gpu);
}

TEST_CASE("A measured duration is shown, and changes no prediction") {
  const CaptureFolder folder;
  Json launch = copy_between(0, 1);
  const double predicted = simulate_capture(query_of(folder.request_for({launch}))).microseconds;
  launch["measured_microseconds"] = 1234.5;
  const CaptureResult result = simulate_capture(query_of(folder.request_for({launch})));
  CHECK(result.microseconds == predicted);
  CHECK(std::get<Result>(result.launches[0].outcome).measured_microseconds == 1234.5);
}

TEST_CASE("A buffer's content steers the path") {
  const CaptureFolder folder;
  const auto instructions = [&](char first_tile) {
    folder.write("counter.bin", std::string{first_tile, 0, 0, 0});
    const Json launch = {
        {"kernel", "draw_tiles"},
        {"code", "kernels.sass"},
        {"grid", {1}},
        {"block", {32}},
        {"parameters", hex(0x7f0000000000) + hex(0x7f0100000000) + hex(100, 4)},
        {"buffers", Json::array({{{"address", "0x7f0100000000"}, {"bytes", 4}, {"content", "counter.bin"}}})}};
    return static_cast<double>(
        gpu_of(simulate_capture(query_of(folder.request_for({launch}))).launches[0]).instructions);
  };
  CHECK(instructions(75) == Approx(instructions(0) / 4).epsilon(0.02));
}

TEST_CASE("A launch that fails does not stop the others") {
  const CaptureFolder folder;
  Json broken = copy_between(0, 1);
  broken.erase("grid");
  const CaptureResult result = simulate_capture(query_of(folder.request_for({broken, copy_between(0, 1)})));
  CHECK(result.failures() == 1);
  CHECK(gpu_of(result.launches[1]).blocks == 2048);
}

TEST_CASE("A capture cannot name a file outside its folder") {
  const CaptureFolder folder;
  fs::copy(folder.path() / "kernels.sass", folder.path() / "../outside.sass");
  fs::create_symlink("../outside.sass", folder.path() / "link.sass");
  for (const std::string& name :
       {std::string("../outside.sass"), std::string("link.sass"), (folder.path() / "kernels.sass").string()}) {
    CHECK(says(folder.fault_with("code", name), "outside the capture's folder"));
  }
}

TEST_CASE("A fault in a capture names its place and its cause") {
  const CaptureFolder folder;
  CHECK(says(folder.fault_with("grid", {1, -2, 1}), "launches[0].grid[1]: expected a whole number"));
  CHECK(says(folder.fault_with("parameters", "abc"), "launches[0].parameters: expected two hexadecimal digits"));
  CHECK(says(folder.fault_with("code", "absent.sass"), "has no file 'absent.sass'"));
  CHECK(says(folder.fault_with("kernel", "absent"), "absent"));
  folder.write("capture.json", "{\"version\": 1,\n \"launches\": [}");
  CHECK(says(folder.fault(), "capture.json:2:15"));
  folder.write("capture.json", R"({"version": 2, "launches": []})");
  CHECK(says(folder.fault(), "has version 2"));
  folder.write("capture.json", std::string(100'000, '['));
  CHECK(says(folder.fault(), "nests"));
}

TEST_CASE("A byte-order mark and keys that are not known change nothing") {
  const CaptureFolder folder;
  CHECK(folder.fault_with("stream", 7) == "none");
  folder.write("capture.json",
               "\xef\xbb\xbf" + Json{{"version", 1}, {"launches", Json::array({copy_between(0, 1)})}}.dump());
  CHECK(folder.fault() == "none");
}

}  // namespace
}  // namespace smsp
