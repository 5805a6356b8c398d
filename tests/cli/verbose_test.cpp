#include "catch.hpp"
#include "cli/shell.hpp"

namespace {

constexpr const char* kSimulateRowSums =
    "smsp simulate examples/row_sums.sass --block 256 --smem 4224 --arg ptr --arg ptr --arg u32=128";

bool logs(const Reply& reply, const std::string& words) { return reply.err.find(words) != std::string::npos; }

}  // namespace

TEST_CASE("--verbose writes to standard error only, and without it nothing is logged") {
  const std::string command =
      GENERATE(as<std::string>(), kSimulateRowSums, "smsp sweep traces/add_chain.trace --warps 1,2",
               "smsp compare traces/add_chain.trace traces/ffma.trace --json");
  const Reply quiet = Shell().run(command);
  const Reply verbose = Shell().run(command + " --verbose");
  CHECK(quiet.err.empty());
  CHECK(verbose.status == 0);
  CHECK(verbose.out == quiet.out);
  CHECK(verbose.err.starts_with("smsp: info: "));
  CHECK(verbose.err.ends_with(" s in all\n"));
}

TEST_CASE("--verbose gives a time for each step that ran, and for no other") {
  const Reply launch = Shell().run(std::string(kSimulateRowSums) + " --verbose");
  const Reply loop = Shell().run("smsp simulate traces/add_chain.trace --verbose");
  INFO(launch.err << loop.err);
  for (const char* step : {" s reading the input", " s simulating SMs"})
    CHECK((logs(launch, step) && logs(loop, step)));
  for (const char* step : {" s executing the grid", " s simulating L2", " s running what-ifs"}) {
    CHECK((logs(launch, step) && !logs(loop, step)));
  }
  CHECK(logs(loop, "simulated 12,000 warp instructions on one SM"));
}

TEST_CASE("--verbose says which blocks were executed and how many SMs were simulated") {
  const auto [options, words] = GENERATE(table<std::string, std::string>({
      {"--grid 8", "executed all of its 8 blocks, in "},
      {"--grid 8", "simulated 1 of 8 busy SMs"},
      {"--grid 8 --every-block", "simulated 8 of 8 busy SMs"},
      {"--grid 1000000",
       " of its 1,000,000 blocks, which the others repeat further on in the arrays, and a sample of "},
  }));
  const Reply reply = Shell().run(std::string(kSimulateRowSums) + " --verbose --no-findings " + options);
  INFO(reply.err);
  CHECK(logs(reply, words));
}

TEST_CASE("--verbose gives each tool's command line, quoted for a shell, even if the tool fails") {
  const Shell shell;
  shell.write("my kernel.ptx", ".version 8.0\n");
  shell.write("ptxas", "#!/bin/sh\nexit 1\n");
  const Reply reply = shell.run("chmod +x ptxas; PATH=$PWD:$PATH smsp simulate 'my kernel.ptx' --verbose");
  CHECK(reply.status == 2);
  INFO(reply.err);
  CHECK(logs(reply, "smsp: info: running ptxas -lineinfo "));
  CHECK(logs(reply, "/my kernel.ptx'\n"));
  CHECK(logs(reply, "smsp: info: ptxas failed after "));
}
