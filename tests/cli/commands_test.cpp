#include <nlohmann/json.hpp>

#include "catch.hpp"
#include "cli/shell.hpp"

namespace {

nlohmann::json json_from(const std::string& command) {
  const Reply reply = Shell().run(command + " --json");
  INFO(reply.err);
  REQUIRE(reply.status == 0);
  return nlohmann::json::parse(reply.out);
}

bool says(const std::string& text, const std::string& words) { return text.find(words) != std::string::npos; }

}  // namespace

TEST_CASE("The JSON of a run has the promised keys") {
  const auto report = json_from("smsp simulate traces/add_chain.trace --explain");
  CHECK(report.at("schema") == 1);
  CHECK(report.at("arch") == "h100");
  CHECK(report.at("instructions") == 12'000);
  CHECK(report.at("cycles").get<double>() == Approx(12'000).epsilon(0.002));
  CHECK(report.at("ipc").get<double>() == Approx(1).epsilon(0.002));
  CHECK(report.at("issued_ipc") == report.at("ipc"));
  CHECK(report.at("issue_active").get<double>() == Approx(0.25).epsilon(0.002));
  CHECK(report.at("shared_wavefronts") == 0);
  CHECK(report.at("stalls").at("selected") == 12'000);
  CHECK(report.at("pipes").at("alu").at("instructions") == 12'000);
  CHECK(report.at("pipes").at("alu").at("utilization").get<double>() == Approx(0.5).epsilon(0.002));
  CHECK(report.at("kernels").at(0).at("name") == "add_chain");
  CHECK(report.at("kernels").at(0).at("cycles_per_iteration") == 12);
  CHECK(report.at("limits").at(0).at("resource") == "dependencies");
  CHECK(report.at("assumptions").size() == 1);
}

TEST_CASE("Kernel options belong to the file before them, and others hold wherever they stand") {
  const auto report = json_from(
      "smsp simulate traces/add_chain.trace --set sms=1 --iterations 10 --warps 2 "
      "--with traces/add_chain.trace --iterations 7 --arch a100 --set clock_mhz=5");
  CHECK(report.at("arch") == "a100");
  CHECK(report.at("settings").size() == 2);
  CHECK(report.at("kernels").at(0).at("instructions") == 3 * 10 * 8);
  CHECK(report.at("kernels").at(1).at("instructions") == 3 * 7 * 4);
  CHECK(report.at("kernels").at(1).contains("relative_speed"));
}

TEST_CASE("A dash reads standard input, once for a whole sweep") {
  const auto points =
      json_from("echo 'IADD R0, R0, R1' | smsp sweep - --warps 1..2 --set pipes.alu.lanes=16,32").at("points");
  REQUIRE(points.size() == 4);
  CHECK(points[2].at("warps") == 1);
  CHECK(points[2].at("set").at("pipes.alu.lanes") == 32);
  CHECK(points[2].at("kernels").at(0).at("cycles_per_iteration") == 4);
}

TEST_CASE("A comparison's JSON holds the speed-up and both results") {
  const auto report = json_from("smsp compare traces/add_chain.trace traces/add_chain.trace --warps 2");
  CHECK(report.at("speedup") == 1);
  CHECK(report.at("before").at("instructions") == 24'000);
  CHECK(report.at("after").at("instructions") == 24'000);
}

TEST_CASE("The report is the same with any --jobs") {
  const std::string launch = " examples/row_sums.sass --grid 200 --arg ptr --arg ptr --arg u32=4 --block ";
  const std::string command = GENERATE_COPY("smsp simulate" + launch + "64 --explain", "smsp sweep" + launch + "32/64",
                                            "smsp compare" + launch + "32 --block 64");
  CHECK(json_from(command + " --jobs 1") == json_from(command + " --jobs 8"));
}

TEST_CASE("Bad usage exits with status 2, prints no report, and names the cause") {
  const auto [arguments, cause] = GENERATE(table<std::string, std::string>({
      {"", "a command is missing"},
      {"simulat x", "did you mean simulate?"},
      {"traces/add_chain.trace", "smsp simulate traces/add_chain.trace"},
      {"simulate", "a FILE is missing"},
      {"simulate missing.sass", "missing.sass"},
      {"simulate traces/add_chain.trace --with", "a FILE is missing"},
      {"simulate traces/add_chain.trace traces/ffma.trace", "unexpected 'traces/ffma.trace'"},
      {"simulate traces/add_chain.trace --explian", "did you mean --explain?"},
      {"simulate traces/add_chain.trace --warps 0", "--warps: expected a whole number"},
      {"gpus --jobs 0", "--jobs: expected a whole number"},
      {"simulate traces/add_chain.trace --iterations 9223372036854775807", "overflow"},
      {"simulate traces/add_chain.trace --set pipes.alu.lane=8", "did you mean pipes.alu.lanes?"},
      {"simulate traces/add_chain.trace --set issue_width=2", "did you mean scheduler.issue_width?"},
      {"simulate traces/add_chain.trace --warps 1..4", "only smsp sweep takes a list"},
      {"simulate traces/add_chain.trace --window 0..9", "--window needs"},
      {"simulate traces/add_chain.trace --html nowhere/page.html", "cannot write nowhere/page.html"},
      {"simulate traces/add_chain.trace >/dev/full", "cannot write to standard output"},
      {"sweep traces/add_chain.trace --warps 1 --csv /dev/full", "cannot write /dev/full"},
      {"sweep traces/add_chain.trace --warps 1 --csv out --svg out", "two views cannot both go to out"},
      {"sweep traces/add_chain.trace", "nothing to sweep"},
      {"simulate - <<<'FFMAA R0, R1, R2, R3'", "did you mean FFMA?"},
  }));
  const Reply reply = Shell().run("smsp " + arguments);
  INFO(arguments << '\n' << reply.err);
  CHECK(reply.status == 2);
  CHECK(reply.out.empty());
  CHECK(says(reply.err, cause));
}

// AddressSanitizer reserves terabytes of address space, so it cannot start under such a limit.
#ifndef SMSP_SANITIZED
TEST_CASE("Running out of memory exits with status 3, and is not reported as bad input") {
  const Reply reply = Shell().run(
      "truncate -s 1G data.bin; ulimit -v 500000; smsp simulate examples/row_sums.sass --block 256 --arg "
      "ptr=@data.bin");
  CHECK(reply.status == 3);
  CHECK(reply.out.empty());
  CHECK(reply.err == "smsp: error: out of memory\n");
}
#endif

TEST_CASE("The version and every command's help go to standard output") {
  const Shell shell;
  CHECK(shell.run("smsp --version").out == "smsp " SMSP_VERSION "\n");
  const std::string verb = GENERATE("", "simulate", "sweep", "compare", "validate");
  const Reply reply = shell.run("smsp " + verb + " --help");
  CHECK(reply.status == 0);
  CHECK(says(reply.out, "Examples:\n  smsp " + verb));
  CHECK(shell.run("smsp help " + verb).out == reply.out);
  CHECK(shell.run("smsp " + verb + " --help | grep '.\\{101\\}'").out.empty());
}

TEST_CASE("A write that fails part of the way leaves the old file, and nothing else") {
  const Shell shell;
  shell.write("page.html", "old");
  const Reply reply = shell.run("trap '' XFSZ; ulimit -f 2; smsp simulate traces/add_chain.trace --html page.html");
  CHECK(reply.status == 2);
  CHECK(shell.read("page.html") == "old");
  CHECK(shell.run("ls -A").out == "arch\nexamples\npage.html\ntraces\nvalidation\n");
}

TEST_CASE("An output goes through a link, and never over an input") {
  const Shell shell;
  shell.write("mine.sass", "FADD R0, R0, R1");
  CHECK(shell.run("smsp simulate mine.sass --html ./mine.sass").status == 2);
  CHECK(shell.read("mine.sass") == "FADD R0, R0, R1");
  CHECK(shell.run("touch real.csv; ln -s real.csv link.csv; smsp sweep mine.sass --warps 1 --csv link.csv").status ==
        0);
  CHECK(shell.read("real.csv").starts_with("kernel,arch,warps,cycles,"));
}

TEST_CASE("An output named - takes the report's place") {
  CHECK(Shell().run("smsp sweep traces/add_chain.trace --warps 1,2 --csv - | cut -d, -f3").out == "warps\n1\n2\n");
}

TEST_CASE("A Perfetto trace covers each warp's cycles once") {
  const Shell shell;
  REQUIRE(shell.run("smsp simulate traces/add_chain.trace --warps 2 --perfetto t.json --window 100..499").status == 0);
  const auto trace = nlohmann::json::parse(shell.read("t.json"));
  int cycles = 0;
  int issues = 0;
  for (const auto& event : trace.at("traceEvents")) {
    if (event.at("ph") != "X") continue;
    cycles += event.at("dur").get<int>();
    issues += event.at("name") == "IADD" ? 1 : 0;
  }
  CHECK(cycles == 8 * 400);
  CHECK(issues == 8 * 100);
}
