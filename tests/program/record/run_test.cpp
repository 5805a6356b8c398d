// smsp run: the program's clocks, the order of its streams, the summary, and how it ends.
#include <fmt/core.h>

#include <csignal>
#include <map>
#include <sstream>
#include <string>

#include "program/record/captured.hpp"

namespace {

const std::string kTimes = SMSP_PROGRAM_DIR "/times ";

/// Each line has a name and a number.
std::map<std::string, double> readings_in(const std::string& text) {
  std::map<std::string, double> readings;
  std::istringstream lines(text);
  for (std::string name; lines >> name;) lines >> readings[name];
  return readings;
}

Reply run_scene(const Shell& shell, const std::string& scene, const std::string& options = "") {
  Reply reply = shell.run("smsp run " + options + " -- " + kTimes + scene);
  UNSCOPED_INFO(reply.err);
  return reply;
}

}  // namespace

TEST_CASE("Benchmarks of streams, graphs, copies and managed memory print the times of the card", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  auto predicted = readings_in(run_scene(shell, "times").out);
  const auto measured = readings_in(contents_of(SMSP_SOURCE_DIR "/tests/program/record/programs/times.txt"));
  REQUIRE(predicted.size() == measured.size());
  for (const auto& [name, microseconds] : measured) {
    INFO(name);
    CHECK(predicted[name] == Approx(microseconds).epsilon(0.2).margin(10));
  }
}

TEST_CASE("Every clock of the host shows the GPU's time, and every timed wait lasts as long as it should",
          "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  auto readings = readings_in(run_scene(shell, "clocks").out);
  for (const char* clock : {"steady_clock", "gettimeofday", "clock", "polling"}) {
    INFO(clock);
    CHECK(readings[clock] == Approx(readings["events"]).epsilon(0.2));
  }
  // A wait may end late on a busy machine, but never early.
  for (const char* wait : {"sleep", "sleep_between_events", "condition", "future", "semaphore", "spinning"}) {
    INFO(wait);
    CHECK(readings[wait] >= 19'990);
  }
}

TEST_CASE("A host function holds back the rest of its stream, and not the host", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  CHECK(run_scene(shell, "gate").out == "is_held 1.00\nresult 42.00\nhas_ended 1.00\n");
}

TEST_CASE("The summary says when the host is the limit, and its command shows a kernel's report", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const std::string summary = run_scene(shell, "dawdle").err;
  CHECK(has(summary, "with 20 launches"));
  CHECK(has(summary, "The host is the limit"));
  const std::size_t command = summary.find("smsp simulate ");
  REQUIRE(command != std::string::npos);
  CHECK(shell.run(summary.substr(command)).out.starts_with("nothing() on h100"));
  CHECK_FALSE(has(run_scene(shell, "gate").err, "The host is the limit"));
}

TEST_CASE("The summary names the best fix of the costliest kernel, also when its time comes from the disk",
          "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  for (int run = 0; run < 2; ++run) {
    CHECK(has(run_scene(shell, "crash").err, "The costliest kernel is spin. Its best fix, for idle SMs"));
  }
}

TEST_CASE("With SMSP_CACHE=off a run keeps nothing", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  CHECK(has(shell.run("SMSP_CACHE=off XDG_CACHE_HOME=$PWD/cache smsp run -- " + kTimes + "gate").err, "-o DIR keeps"));
  CHECK_FALSE(exists(shell.path("cache")));
}

TEST_CASE("A capture made with no GPU has each entry's stream, and its copies", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  REQUIRE(run_scene(shell, "gate", "-o out").status == 0);
  const auto capture = nlohmann::json::parse(shell.read("out/capture.json"));
  const auto &up = capture["copies"][0], &launch = capture["launches"][1], &down = capture["copies"][1];
  CHECK((up["from"] == "pinned" && down["to"] == "pinned" && down["bytes"] == 1024));
  CHECK((up["id"] < launch["id"] && launch["id"] < down["id"]));
  CHECK((launch["stream"] == 1 && down["stream"] == 1));
  CHECK_FALSE(has(shell.run("smsp simulate out").out, "is not known"));
}

TEST_CASE("After a crash the summary is printed, and what was recorded opens", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const Reply reply = run_scene(shell, "crash", "-o out");
  CHECK(reply.status == 128 + SIGABRT);
  CHECK(has(reply.err, "with 1 launch."));
  CHECK(shell.run("smsp simulate out").status == 0);
}

TEST_CASE("A program does not outlive an smsp that is stopped or killed", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  for (const std::string signal : {"TERM", "KILL"}) {
    // The pipe ends only once the program has.
    const Reply reply =
        shell.run(fmt::format("exec 3< <(echo $BASHPID; TMPDIR=$PWD exec smsp run -o {0} -- {1}forever)\n"
                              "read -u3 smsp; read -u3; kill -{0} $smsp; timeout 60 cat <&3",
                              signal, kTimes));
    CHECK(reply.status == 0);
  }
  CHECK(shell.run("smsp simulate TERM").status == 0);
}

TEST_CASE("A second interrupt ends a program that is waiting for smsp", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  // An interrupt that comes before the program waits is only passed on, so they are sent until smsp answers one.
  const Reply reply =
      shell.run(fmt::format("exec 3< <(echo $BASHPID; exec env --default-signal=INT smsp run -- {}stubborn 2>&1)\n"
                            "read -u3 smsp; read -u3\n"
                            "until kill -INT $smsp; read -u3 -t 2 told; do kill -0 $smsp || exit 1; done\n"
                            "echo $told; kill -INT $smsp; timeout 60 cat <&3",
                            kTimes));
  CHECK(reply.status == 0);
  CHECK(has(reply.out, "Another interrupt ends it at once."));
  CHECK(has(reply.out, "The program was ended"));
}
