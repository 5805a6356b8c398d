// The recorder for a GPU, on the fake driver of programs/fake_driver.cpp.
#include "program/record/captured.hpp"

#ifdef SMSP_HAS_FAKE_DRIVER
namespace {

/// `body` is that of the kernel, in PTX. `before` goes between env and the program.
Captured on_fake_driver(const Shell& shell, const std::string& options, const std::string& scene,
                        const std::string& body = "nanosleep.u32 NAP;", const std::string& before = "") {
  shell.write("variant.ptx", R"(.version 8.0
.target sm_90
.address_size 64
.visible .global .u64 table;
.entry variant(.param .u64 in, .param .u64 out) {)" +
                                 body + "}\n");
  REQUIRE(
      shell.run("for n in 17 34; do sed s/NAP/$n/ variant.ptx >$n.ptx && ptxas -arch=sm_90 $n.ptx -o $n.cubin; done")
          .status == 0);
  return {shell, options,
          "env LD_LIBRARY_PATH=" SMSP_PROGRAM_DIR "/fake LD_PRELOAD= " + before +
              " " SMSP_PROGRAM_DIR "/fake_program " + scene + " 17.cubin 34.cubin"};
}

}  // namespace

TEST_CASE("On a GPU each launch gets its own cubin, its duration, and its buffers as they were before it",
          "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const Captured run = on_fake_driver(shell, "--content-bytes 65536", "plain");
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

TEST_CASE("A launch that a closed library makes is stored as a call with no code, whatever its kernel's name",
          "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const Captured run = on_fake_driver(shell, "--no-library-code", "library");
  REQUIRE(run.grids() == std::vector{1, 2});
  const auto calls = nlohmann::json::parse(shell.read("out/capture.json"))["library_calls"];
  REQUIRE(calls.size() == 1);
  CHECK(calls[0]["name"] == "variant");
  CHECK(calls[0]["library"] == "cuBLAS");
  CHECK(calls[0]["measured_microseconds"] == 4);
  CHECK(calls[0]["buffers"].size() == 2);
  CHECK_FALSE(has(calls.dump(), "content"));
  CHECK(shell.run("ls out/code | wc -l").out == "1\n");
  CHECK(shell.run("grep -r 'NANOSLEEP 0x22' out").status == 1);
  CHECK(has(run.reply.err, "Captured 2 launches of 1 kernel and 1 library call."));

  const auto report = nlohmann::json::parse(shell.run("smsp simulate out --json").out);
  CHECK(
      report["library_calls"].dump() ==
      R"([{"device":0,"launches_before":1,"library":"cuBLAS","microseconds":4.0,"name":"variant","origin":"measured"}])");
  CHECK(report["microseconds"].get<double>() == Approx(report["launches"][0]["microseconds"].get<double>() + 4 +
                                                       report["launches"][1]["microseconds"].get<double>()));
  CHECK(has(shell.run("smsp simulate out").out, "* marks a library call"));
  CHECK(has(shell.run("smsp simulate out --html -").out, "* marks a library call"));
  CHECK(has(shell.run("smsp compare out out").out, "Library calls, as measured"));

  const Captured whole = on_fake_driver(shell, "", "library");
  CHECK(whole.grids() == std::vector{1, 7, 2});
  CHECK(has(whole.reply.err, "code of cuBLAS, whose licence forbids disassembling it"));
}

TEST_CASE("A capture of nothing but library calls has their time", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  CHECK(on_fake_driver(shell, "--no-library-code --skip 1 --count 1", "library").launches.empty());
  CHECK(has(shell.run("smsp simulate out").out, "4.0 us in 0 launches and 1 library call"));
  CHECK(has(shell.run("smsp simulate out --launch 0").err, "only library calls"));
  CHECK(shell.run("smsp compare out out --max-slowdown 1").status == 0);
}

TEST_CASE("On a GPU the indices in a large pool are kept, and the weights beside them are not", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const Captured run = on_fake_driver(shell, "", "segment", R"(
    .reg .u32 block, lane, index; .reg .u64 indices, weights; .reg .f32 weight;
    ld.param.u64 indices, [in]; ld.param.u64 weights, [out];
    mov.u32 block, %ctaid.x; mov.u32 lane, %tid.x; mad.lo.u32 index, block, 32, lane;
    mad.wide.u32 indices, index, 4, indices; ld.global.u32 index, [indices];
    mad.wide.u32 weights, index, 4, weights; ld.global.f32 weight, [weights];
    add.f32 weight, weight, weight; st.global.f32 [weights], weight;)");
  CHECK(run.content(0, 0) == std::string(2048 * 32 * 4, '\0'));
  CHECK(run.buffer(0, 0)["known_bytes"] == 2048 * 32 * 4);
  CHECK(shell.run("grep -rl wwww out").out.empty());
  CHECK(shell.run("smsp simulate out").status == 0);
}

TEST_CASE("On a GPU indices in a pool of over 64 MiB are kept, and do not use up the limit on contents", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const Captured run = on_fake_driver(shell, "", "changing_pool", R"(
    .reg .u32 index; .reg .u64 indices, words;
    ld.param.u64 indices, [in]; ld.param.u64 words, [out];
    mov.u32 index, %ctaid.x; mad.wide.u32 indices, index, 4, indices; ld.global.u32 index, [indices];
    mad.wide.u32 words, index, 4, words; st.global.u32 [words], index;)");
  REQUIRE(run.launches.size() == 20);
  CHECK(run.buffer(19, 0)["known_bytes"] == 4 << 15);
}

TEST_CASE("On a GPU a trip count is kept that lies behind a __device__ variable and a table of pointers", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const Captured run = on_fake_driver(shell, "", "indirect", R"(
    .reg .u64 pointer; .reg .u32 trips; .reg .pred more;
    ld.global.u64 pointer, [table]; ld.global.u64 pointer, [pointer]; ld.global.u32 trips, [pointer];
    again: nanosleep.u32 1; sub.u32 trips, trips, 1; setp.ne.u32 more, trips, 0; @more bra again;)");
  const auto& buffers = run.launches.at(0)["buffers"];
  CHECK(std::ranges::any_of(buffers, [&](const auto& buffer) { return run.content(buffer) == bytes_of({77}); }));
  CHECK(nlohmann::json::parse(shell.run("smsp simulate out --json").out)["launches"][0]["guesses"].empty());
}

TEST_CASE("On a GPU the entry after a wait of the host says what that was for", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const Captured run = on_fake_driver(shell, "", "dies");
  CHECK_FALSE(run.launches.at(0).contains("host_microseconds"));
  CHECK((run.launches.at(1).contains("host_microseconds") && !run.launches[1].contains("host_waits")));
  CHECK(run.launches.at(2)["host_waits"] == nlohmann::json::array({run.launches[1]["id"]}));
  CHECK(run.launches[2]["microseconds_since_host_waits"] <= run.launches[2]["host_microseconds"]);
}

TEST_CASE("On a GPU a buffer in an expandable segment goes on through the chunks that are mapped", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const Captured run = on_fake_driver(shell, GENERATE("", "--no-content"), "expandable");
  CHECK(run.buffer(0, 0)["bytes"] == 6 << 20);
  CHECK(run.buffer(0, 8)["bytes"] == 3 << 20);
}

TEST_CASE("On a GPU each node of a graph gets its own duration, and a child graph its new parameters", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const Captured run = on_fake_driver(shell, "", "graph");
  REQUIRE(run.launches.size() == 8);
  for (std::size_t launch = 0; launch < 8; ++launch) {
    CHECK(run.launches[launch]["measured_microseconds"] == 1 + launch % 4);
    CHECK(run.buffer(launch, 0)["bytes"] == (launch == 4 ? 1 << 20 : 4));
  }
}

TEST_CASE("On a GPU each entry has its stream, and waits as events and the legacy stream make it", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const Captured run = on_fake_driver(shell, "", "streams");
  auto copy = nlohmann::json::parse(shell.read("out/capture.json"))["copies"][0];
  copy.erase("destination");
  CHECK(copy.dump() == R"({"bytes":7,"from":"pageable","id":0,"stream":1,"to":"device"})");
  REQUIRE(run.launches.size() == 3);
  CHECK((run.launches[0]["stream"] == 1 && !run.launches[0].contains("waits")));
  CHECK((run.launches[1]["stream"] == 2 && run.launches[1]["waits"].dump() == "[0]"));
  CHECK((!run.launches[2].contains("stream") && run.launches[2]["waits"].dump() == "[1,2]"));
}

TEST_CASE("Each launch is recorded with its device", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const Captured run = on_fake_driver(shell, "", "devices");
  CHECK(nlohmann::json::parse(shell.read("out/capture.json"))["devices"].dump() ==
        R"(["NVIDIA H100 80GB HBM3","NVIDIA A100-SXM4-40GB"])");
  REQUIRE(run.launches.size() == 3);
  for (std::size_t launch = 0; launch < 3; ++launch) CHECK(run.launches[launch]["device"] == launch % 2);
  CHECK_FALSE(on_fake_driver(shell, "", "plain").launches[0].contains("device"));
}

TEST_CASE("When the disk takes no more, the cause and the folder are named, and what was recorded opens", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  // A limit on the size of files makes a write stop short and the next one fail, as a full disk does.
  shell.write("limited", "trap '' XFSZ; ulimit -f 64; exec \"$@\"");
  const Captured run = on_fake_driver(shell, "", "many", "ret;", "bash limited");
  CHECK(run.reply.status == 0);
  CHECK(has(run.reply.err, "Recording in " + std::filesystem::temp_directory_path().string()));
  CHECK(has(run.reply.err, "File too large"));
  CHECK(run.launches.size() > 100);
  CHECK(nlohmann::json::parse(shell.read("out/capture.json"))["launches_cut"] == 1000 - run.launches.size());
  CHECK(shell.run("smsp simulate out").status == 0);

  const Reply limited = shell.run("bash limited smsp capture -o small -- env LD_LIBRARY_PATH=" SMSP_PROGRAM_DIR
                                  "/fake LD_PRELOAD= " SMSP_PROGRAM_DIR "/fake_program many 17.cubin 34.cubin");
  CHECK(limited.status == 0);
  CHECK(shell.run("smsp simulate small").status == 0);
}
#endif
