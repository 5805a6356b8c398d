// `smsp compare` and `smsp sweep` over launches and captures.
#include <nlohmann/json.hpp>

#include "catch.hpp"
#include "cli/shell.hpp"

namespace {

const std::string kWaste = " '" SMSP_SOURCE_DIR "/tests/report/data/waste.sass' ";
const std::string kRowSums = " --smem 4224 --arg ptr --arg ptr --arg u32=128 ";

nlohmann::json parsed(const Reply& reply, int status = 0) {
  INFO(reply.err);
  REQUIRE(reply.status == status);
  return nlohmann::json::parse(reply.out);
}

/// A capture of the kernels of waste.sass, each with 64 steps or a stride of 64.
void write_capture(const Shell& shell, const std::string& file, const std::vector<std::string>& kernels) {
  shell.write("code.sass", contents_of(SMSP_SOURCE_DIR "/tests/report/data/waste.sass"));
  nlohmann::json launches;
  for (const std::string& kernel : kernels) {
    const std::string pointer = "00000000007f0000";
    const std::string rest = kernel == "copy" ? "00000010007f000040000000" : "40000000";
    launches.push_back({{"kernel", kernel},
                        {"code", "code.sass"},
                        {"grid", {132, 1, 1}},
                        {"block", {128, 1, 1}},
                        {"parameters", pointer + rest}});
  }
  shell.write(file, nlohmann::json{{"version", 1}, {"gpu", "NVIDIA H100 80GB HBM3"}, {"launches", launches}}.dump());
}

}  // namespace

TEST_CASE("Each side of a comparison takes the options that follow its file, and shares those given once") {
  const auto report =
      parsed(Shell().run("smsp compare examples/row_sums.sass --block 128 --grid 7 "
                         "examples/row_sums_padded.sass --block 256 --json" +
                         kRowSums));
  CHECK(report.at("before").at("gpu").at("threads_per_block") == 128);
  CHECK(report.at("after").at("gpu").at("threads_per_block") == 256);
  CHECK(report.at("after").at("gpu").at("blocks") == 7);
}

TEST_CASE("One file is compared with itself where an option is given twice") {
  const Shell shell;
  const auto report = parsed(shell.run("smsp compare traces/add_chain.trace --arch a100 --arch h100 --json"));
  CHECK(report.at("before").at("arch") == "a100");
  CHECK(report.at("after").at("arch") == "h100");
  CHECK(shell.run("smsp compare traces/add_chain.trace --arch a100").status == 2);
  CHECK(shell.run("smsp compare traces/add_chain.trace --warps 1 --warps 2 --warps 3").status == 2);
}

TEST_CASE("A slowdown past the limit has an exit status of its own") {
  const Shell shell;
  const std::string slower = "smsp compare examples/row_sums_padded.sass examples/row_sums.sass --block 256" + kRowSums;
  CHECK(parsed(shell.run(slower + "--max-slowdown 5 --json"), 4).at("gate").at("passed") == false);
  CHECK(shell.run(slower + "--max-slowdown 5000%").status == 0);
  CHECK(shell.run(slower + "--max-slowdown -1").status == 2);
  CHECK(shell.run("smsp compare traces/add_chain.trace traces/add_chain.trace --max-slowdown 0").status == 0);
}

TEST_CASE("Two captures are compared launch by launch, past a launch that only one has") {
  const Shell shell;
  write_capture(shell, "a.json", {"copy", "local_array"});
  write_capture(shell, "b.json", {"local_array"});
  const auto report = parsed(shell.run("smsp compare a.json b.json --json --html both.html"));
  CHECK_FALSE(report.at("launches").at(0).contains("after"));
  CHECK(report.at("launches").at(1).at("after") == 0);
  CHECK(report.at("launches").at(1).at("speedup").get<double>() == Approx(1).epsilon(0.05));
  CHECK(shell.read("both.html").find("local_array") != std::string::npos);
  CHECK(shell.run("smsp compare b.json a.json --max-slowdown 5").status == 4);
  CHECK(shell.run("smsp simulate a.json --html - | grep -c '<details '").out == "2\n");
}

TEST_CASE("A sweep of blocks keeps the threads, ranks the points and sets aside those that cannot run") {
  const auto report = parsed(Shell().run("smsp sweep" + kWaste +
                                         "--kernel copy --block 32/256/2048 --threads 1048576 "
                                         "--arg ptr --arg ptr --arg i32=1,8 --json"));
  REQUIRE(report.at("points").size() == 4);
  CHECK(report.at("refusals").size() == 2);
  const auto& fastest = report.at("points").at(report.at("ranking").at(0).get<int>());
  CHECK(fastest.at("launch") == nlohmann::json{{"arg2", 1}, {"block", 256}});
  CHECK(fastest.at("gpu").at("blocks") == 4096);
}

TEST_CASE("A sweep takes all kernels of a file, or those that it names") {
  const Shell shell;
  CHECK(parsed(shell.run("smsp sweep" + kWaste + "--each-kernel --json")).at("points").size() == 3);
  CHECK(parsed(shell.run("smsp sweep" + kWaste + "--kernel copy/local --json")).at("points").size() == 2);
}

TEST_CASE("A comparison says when the difference is within the model's doubt") {
  const Shell shell;
  const auto compare = [&](int steps, const std::string& view) {
    const std::string side = " examples/row_sums.sass --block 256 --smem 4224 --arg ptr --arg ptr --arg u32=";
    return shell.run("smsp compare" + side + "100" + side + std::to_string(steps) + view);
  };
  CHECK(parsed(compare(100, " --json")).at("within_doubt") == false);
  CHECK(parsed(compare(104, " --json")).at("within_doubt") == true);
  CHECK(parsed(compare(108, " --json")).at("within_doubt") == false);
  CHECK(compare(104, "").out.find("within the model's own doubt of 5%") != std::string::npos);
}
