// The recorder for a GPU, on the fake driver of programs/fake_driver.cpp.
#include "program/record/captured.hpp"

#ifdef SMSP_HAS_FAKE_DRIVER
namespace {

Captured on_fake_driver(const Shell& shell, const std::string& options, const std::string& scene) {
  shell.write("variant.ptx", R"(.version 8.0
.target sm_90
.address_size 64
.entry variant(.param .u64 in, .param .u64 out) { nanosleep.u32 NAP; }
)");
  REQUIRE(
      shell.run("for n in 17 34; do sed s/NAP/$n/ variant.ptx >$n.ptx && ptxas -arch=sm_90 $n.ptx -o $n.cubin; done")
          .status == 0);
  return {shell, options,
          "env LD_LIBRARY_PATH=" SMSP_PROGRAM_DIR "/fake LD_PRELOAD= " SMSP_PROGRAM_DIR "/fake_program " + scene +
              " 17.cubin 34.cubin"};
}

}  // namespace

TEST_CASE("On a GPU each launch gets its own cubin, its duration, and its buffers as they were before it",
          "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const Captured run = on_fake_driver(shell, "", "plain");
  REQUIRE(run.grids() == std::vector{1, 3});
  CHECK(has(shell.read("out/" + run.launches[0]["code"].get<std::string>()), "NANOSLEEP 0x11"));
  CHECK(has(shell.read("out/" + run.launches[1]["code"].get<std::string>()), "NANOSLEEP 0x22"));
  CHECK(run.launches[0]["measured_microseconds"] == 1.5);
  CHECK(run.launches[1]["measured_microseconds"] == 2.5);
  CHECK(run.buffer(0, 0)["bytes"] == 1 << 20);
  CHECK(run.content(0, 0) == "unknown");
  CHECK(run.content(0, 8) == bytes_of({0}));
  CHECK(run.content(1, 8) == bytes_of({1}));
}

TEST_CASE("On a GPU a pointer into a pool starts a small buffer, which ends at the next pointer or at the limit",
          "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const Captured run = on_fake_driver(shell, "--content-bytes 1000", "pool");
  CHECK(run.content(0, 0) == "seen" + std::string(508, '\0'));
  CHECK(run.content(0, 8).size() == 1000);
  CHECK(run.launches[0]["buffers"].back()["bytes"] == (2 << 20) - 1024 - 1000);
}

TEST_CASE("A program that dies on a GPU keeps every launch, and the durations of those that it waited for",
          "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const Captured run = on_fake_driver(shell, "", "dies");
  CHECK(run.reply.status == 9);
  REQUIRE(run.grids() == std::vector{1, 3, 4});
  CHECK(run.launches[1]["measured_microseconds"] == 2.5);
  CHECK_FALSE(run.launches[2].contains("measured_microseconds"));
  CHECK(has(run.reply.err, "did not report the end of 1 launch"));
}
#endif
