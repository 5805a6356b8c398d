// Reading a capture, and simulating its launches in order.
#include <fmt/core.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "arch/load.hpp"
#include "catch.hpp"
#include "program/capture/capture_folder.hpp"
#include "report/capture.hpp"
#include "report/json.hpp"
#include "report/text.hpp"
#include "sass/input/process.hpp"
#include "smsp/simulate.hpp"
#include "study/commands/whole_capture.hpp"
#include "study/options/request.hpp"
#include "study/scenario/launch_sequence.hpp"

namespace smsp {
namespace {

TEST_CASE("A launch finds in L2 what the one before it wrote, until others push it out") {
  std::vector<Json> launches(16);
  for (int buffer = 0; buffer < 16; ++buffer) launches[buffer] = copy_between(buffer, buffer + 1);
  const CaptureFolder folder;
  const CaptureResult result = simulate_capture(query_of(folder.request_for(launches)));
  CHECK(gpu_of(result.launches[0]).device_read_bytes == 4 << 20);
  CHECK(gpu_of(result.launches[1]).device_read_bytes == 0);
}

TEST_CASE("Only the blocks of the first wave find what the launch before has left in their own half of L2") {
  const auto share_from_far_half = [](int blocks) {
    std::vector<Json> launches = {copy_between(0, 1), copy_between(1, 2)};
    for (Json& launch : launches) {
      launch["grid"][0] = blocks;
      for (Json& buffer : launch["buffers"]) buffer["bytes"] = 2048 * blocks;
    }
    const CaptureFolder folder;
    const GpuResult gpu = gpu_of(simulate_capture(query_of(folder.request_for(launches))).launches[1]);
    return static_cast<double>(gpu.l2_read_bytes) / (2048.0 * blocks) - 1;
  };
  constexpr int kWave = 16 * 132;
  CHECK(share_from_far_half(kWave) == Approx(0).margin(0.01));
  // A later block is at the other half than the writer, and then than the line's home, in one case in four.
  CHECK(share_from_far_half(3 * kWave / 2) == Approx(0.25 / 3).margin(0.02));
}

TEST_CASE("A library call leaves its buffers in L2, and pushes out what was there") {
  const CaptureFolder folder;
  const auto read_after = [&](const Json& buffers) {
    Json launch = copy_between(0, 1);
    launch["id"] = 5;
    const Json calls = {
        {{"id", 3}, {"name", "flush"}, {"buffers", Json::array({{{"address", 1 << 30}, {"bytes", 1 << 30}}})}},
        {{"id", 4}, {"name", "gemm"}, {"buffers", buffers}, {"measured_microseconds", 20}}};
    folder.write("capture.json",
                 Json{{"version", 1}, {"launches", Json::array({launch})}, {"library_calls", calls}}.dump());
    const CaptureResult result = simulate_capture({.kernels = {{.file = folder.path().string()}}});
    CHECK(result.microseconds == std::get<Result>(result.launches[0].outcome).microseconds + 20);
    return gpu_of(result.launches[0]).device_read_bytes;
  };
  CHECK(read_after(Json::array()) > 3 << 20);
  CHECK(read_after(copy_between(0, 1)["buffers"]) == 0);
}

TEST_CASE("A library call's array is as long as the next launch shows, however far its pool goes on") {
  const CaptureFolder folder;
  Json launch = copy_between(0, 1);
  launch["id"] = 5;
  const Json pool = Json::array({{{"address", launch["buffers"][0]["address"]}, {"bytes", 1 << 30}}});
  const Json calls = {{{"id", 4}, {"name", "gemm"}, {"buffers", pool}, {"measured_microseconds", 500}}};
  folder.write("capture.json",
               Json{{"version", 1}, {"launches", Json::array({launch})}, {"library_calls", calls}}.dump());
  CHECK(gpu_of(simulate_capture({.kernels = {{.file = folder.path().string()}}}).launches[0]).device_read_bytes == 0);
}

TEST_CASE("The array of a library call that the next launch reads is its result, and is still to be written back") {
  const CaptureFolder folder;
  Json launch = copy_between(0, 8);
  launch["id"] = 5;
  launch["grid"][0] = 8192;
  for (Json& buffer : launch["buffers"]) buffer["bytes"] = 16 << 20;
  const auto written_back_after = [&](const Json& buffer) {
    const Json calls = {
        {{"id", 3}, {"name", "flush"}, {"buffers", Json::array({{{"address", 1 << 30}, {"bytes", 1 << 30}}})}},
        {{"id", 4}, {"name", "gemm"}, {"buffers", Json::array({buffer})}, {"measured_microseconds", 20}}};
    folder.write("capture.json",
                 Json{{"version", 1}, {"launches", Json::array({launch})}, {"library_calls", calls}}.dump());
    return gpu_of(simulate_capture({.kernels = {{.file = folder.path().string()}}}).launches[0]).device_write_bytes;
  };
  const Json unrelated = {{"address", 1 << 29}, {"bytes", 16 << 20}};
  CHECK(written_back_after(launch["buffers"][0]) > written_back_after(unrelated) + (4 << 20));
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

TEST_CASE("A repeat has the result of the launch that it repeats, unless something else has run in between") {
  std::vector<Json> launches(3000, copy_between(0, 1));
  for (int buffer = 0; buffer < 16; ++buffer) launches[2000 + buffer] = copy_between(2 + buffer, 20 + buffer);
  const CaptureFolder folder;
  const CaptureResult result = simulate_capture(query_of(folder.request_for(launches)));
  CHECK(gpu_of(result.launches[1999]).device_read_bytes == 0);
  CHECK(gpu_of(result.launches[2016]).device_read_bytes == 4 << 20);
  CHECK(gpu_of(result.launches[2017]).device_read_bytes == 0);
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

TEST_CASE("A GPU that is not listed runs as the capture describes it, or else as its code's target") {
  const CaptureFolder folder;
  Json capture = {{"version", 1}, {"gpu", "NVIDIA H1"}, {"launches", Json::array({copy_between(0, 1)})}};
  const auto launch_of = [&] {
    folder.write("capture.json", capture.dump());
    return simulate({.kernels = {{.file = folder.path().string(), .launch = 0}}, .findings = false});
  };
  CHECK(says(launch_of().assumptions.at(0), "The NVIDIA H1 is not a listed GPU, so it ran as h100, which has"));
  capture["cards"] = Json::array({{{"name", "NVIDIA H1"}, {"target", "sm_90"}, {"sms", 20}, {"clock_mhz", 1000}}});
  const Result described = launch_of();
  CHECK(says(described.assumptions.at(0), "with its own 20 SMs, 1,000 MHz."));
  CHECK(described.gpu.value().busy_sms == 20);
  capture["cards"][0]["sms"] = -1;
  folder.write("capture.json", capture.dump());
  CHECK(says(folder.fault(), "cards[0].sms: expected a whole number"));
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

TEST_CASE("Launches are of one kind if their content differs only beyond the last byte that they read") {
  const auto kinds_with = [](std::size_t differing_byte) {
    const CaptureFolder folder;
    std::string content(8, 0);
    folder.write("first.bin", content);
    content[differing_byte] = 1;
    folder.write("second.bin", content);
    const auto launch_on = [](const char* file) {
      return Json{{"kernel", "draw_tiles"},
                  {"code", "kernels.sass"},
                  {"grid", {1}},
                  {"block", {32}},
                  {"parameters", hex(0x7f0000000000) + hex(0x7f0100000000) + hex(100, 4)},
                  {"buffers", Json::array({{{"address", "0x7f0100000000"}, {"bytes", 8}, {"content", file}}})}};
    };
    Query query = query_of(folder.request_for({launch_on("first.bin"), launch_on("second.bin")}));
    query.cold = true;
    const Sources sources = read_sources(query);
    const Arch arch = load_arch("h100");
    return LaunchSequence(sources, arch, query).run_some().size();
  };
  CHECK(kinds_with(3) == 2);
  CHECK(kinds_with(4) == 1);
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
  fs::create_directory_symlink("..", folder.path() / "up");
  for (const std::string& name :
       std::vector<std::string>{"../outside.sass", "link.sass", "up/outside.sass", "nope/../up/outside.sass",
                                "nope/../link.sass", folder.path() / "kernels.sass"}) {
    const Json file = {{"address", 0}, {"bytes", 1}, {"bank", 3}, {"offset", 0}, {"content", name}};
    CHECK(says(folder.fault_with("code", name), "outside the capture's folder"));
    CHECK(says(folder.fault_with("buffers", Json::array({file})), "outside the capture's folder"));
    CHECK(says(folder.fault_with("constants", Json::array({file})), "outside the capture's folder"));
  }
  CHECK(folder.fault_with("code", "up/capture/kernels.sass") == "none");
  fs::rename(folder.path() / "capture.json", folder.path() / "../capture.json");
  fs::create_symlink("../capture.json", folder.path() / "capture.json");
  CHECK(says(folder.fault(), "outside the capture's folder"));
}

TEST_CASE("Reading a capture starts no compiler, whatever its source file is called") {
  const CaptureFolder folder;
  const std::string cuda = "#include \"../x.h\"\n__global__ void copy() {}\n";
  const std::string ptx = ".version 8.0\n.target sm_90\n.address_size 64\n.visible .entry copy() { ret; }\n";
  for (const auto& [name, source] : {std::pair("k.cu", cuda), {"k.sass", cuda}, {"k.ptx", ptx}, {"k.txt", ptx}}) {
    folder.write(name, source);
    CHECK(says(folder.fault_with("code", name), "starts no compiler"));
  }
}

TEST_CASE("Each device has its own GPU, its own L2 and its own sum") {
  const CaptureFolder folder;
  std::vector<Json> launches = {copy_between(0, 1), copy_between(1, 2), copy_between(1, 2)};
  launches[1]["device"] = 1;
  folder.write(
      "capture.json",
      Json{{"version", 1}, {"devices", {"NVIDIA H100 80GB HBM3", "NVIDIA H200"}}, {"launches", launches}}.dump());
  const CaptureResult both = simulate_capture({.kernels = {{.file = folder.path().string()}}});
  const Result second = simulate({.kernels = {{.file = folder.path().string(), .launch = 1}}});
  CHECK(second.arch == "h200");
  REQUIRE(both.devices.size() == 2);
  CHECK(both.devices[1].microseconds == second.microseconds);
  CHECK(says(to_text(report_of(both)), "on the busiest of 2 devices"));
  CHECK(Json::parse(to_json(both))["launches"][1]["device"] == 1);

  folder.write("capture.json", Json{{"version", 1}, {"launches", {launches[0], launches[2]}}}.dump());
  CHECK(both.microseconds == simulate_capture({.kernels = {{.file = folder.path().string()}}}).microseconds);
  CHECK(says(folder.fault_with("device", 1), "launches[0].device: expected a whole number from 0 to 0"));
}

TEST_CASE("A report names each unknown key with the nearest known one, and says that a capture was cut") {
  const CaptureFolder folder;
  Json launch = copy_between(0, 1);
  launch["dynamic_shared"] = 200'000;
  launch["buffers"][1]["contnet"] = "x";
  folder.write("capture.json",
               Json{{"version", 1}, {"GPU", "A100"}, {"launches_cut", 12}, {"launches", {launch, launch}}}.dump());
  const CaptureResult result = simulate_capture({.kernels = {{.file = folder.path().string()}}});
  REQUIRE(result.warnings.size() == 3);
  CHECK(says(result.warnings[0], "did you mean gpu?"));
  CHECK(says(result.warnings[1],
             "launches[0].buffers[1]: the key \"contnet\" is unknown, and was ignored; did you mean content?"));
  CHECK(says(result.warnings[2], "did you mean dynamic_shared_bytes?"));
  CHECK(says(to_text(report_of(result)), "dynamic_shared_bytes"));
  CHECK(says(to_text(report_of(result)), "the program made 12 more launches"));
  CHECK(Json::parse(to_json(result))["launches_cut"] == 12);
  const Result one = simulate({.kernels = {{.file = folder.path().string(), .launch = 1}}});
  CHECK(std::ranges::count(one.assumptions, result.warnings[2]) == 1);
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

TEST_CASE("A byte-order mark and keys that are not known do not stop a capture") {
  const CaptureFolder folder;
  CHECK(folder.fault_with("stream", 7) == "none");
  folder.write("capture.json",
               "\xef\xbb\xbf" + Json{{"version", 1}, {"launches", Json::array({copy_between(0, 1)})}}.dump());
  CHECK(folder.fault() == "none");
}

}  // namespace
}  // namespace smsp
