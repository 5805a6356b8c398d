// What only a capture can say of a launch's memory: which is the host's, and where its textures lie.
#include "program/capture/capture_folder.hpp"

namespace smsp {
namespace {

Result result_of(const Json& launch) {
  const CaptureFolder folder;
  fs::copy(SMSP_SOURCE_DIR "/tests/timing/chip/data/hard.sm_90.sass", folder.path() / "hard.sass");
  Request request = folder.request_for({launch});
  request.cold = true;
  request.findings = false;
  return std::get<Result>(simulate_capture(query_of(request)).launches.front().outcome);
}

double bytes_read_by(const Json& launch) {
  return static_cast<double>(result_of(launch).gpu.value_or(GpuResult{}).device_read_bytes);
}

TEST_CASE("A kernel reads the host's memory at the rate of the link") {
  constexpr double kBytesPerMicrosecond = 52'000;
  Json launch = copy_between(0, 1);
  launch["buffers"][0]["host"] = true;
  CHECK(result_of(launch).microseconds == Approx((4 << 20) / kBytesPerMicrosecond).epsilon(0.15));
  CHECK(bytes_read_by(launch) == 0);
}

TEST_CASE("After a memset that fills L2, a launch has to write back what that left there") {
  const CaptureFolder folder;
  Json launch = copy_between(0, 1);
  launch["id"] = 1;
  const Json memset = {{"id", 0}, {"bytes", 64 << 20}, {"destination", "0x7e0000000000"}};
  folder.write("capture.json",
               Json{{"version", 1}, {"launches", Json::array({launch})}, {"memsets", Json::array({memset})}}.dump());
  const GpuResult gpu = gpu_of(simulate_capture({.kernels = {{.file = folder.path().string()}}}).launches.front());
  CHECK(gpu.device_read_bytes == Approx(4 << 20).epsilon(0.01));
  CHECK(gpu.device_write_bytes > 2 << 20);
}

TEST_CASE("A texture's texels come from device memory") {
  constexpr int kTexels = 1 << 20;
  Json launch = {{"kernel", "fetch"},
                 {"code", "hard.sass"},
                 {"grid", {kTexels / 16 / 256}},
                 {"block", {256}},
                 {"parameters", hex(7) + hex(0) + hex(kTexels, 4)}};
  CHECK(bytes_read_by(launch) == Approx(4 * kTexels).epsilon(0.02));
  launch["textures"] = {{{"object", 7}, {"address", "0x7f0000000000"}, {"extent", {kTexels}}, {"texel_bytes", 1}}};
  CHECK(bytes_read_by(launch) == Approx(kTexels).epsilon(0.02));
}

TEST_CASE("A sector of an array holds two rows, and one of pitched memory a single one") {
  Json launch = {{"kernel", "sample_columns"},
                 {"code", "hard.sass"},
                 {"grid", {1}},
                 {"block", {1024}},
                 {"parameters", hex(1) + hex(0)},
                 {"textures", {{{"object", 1}, {"address", "0x7f0000000000"}, {"extent", {1024, 1024}}}}}};
  const double in_array = result_of(launch).microseconds;
  launch["textures"][0]["pitch"] = 4096;
  CHECK(result_of(launch).microseconds > in_array);
}

}  // namespace
}  // namespace smsp
