// What reaches the terminal and the disk, when all goes well and when it does not.
#include <nlohmann/json.hpp>

#include "catch.hpp"
#include "cli/shell.hpp"

namespace {

bool shows(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

}  // namespace

TEST_CASE("With --json, bad input also prints its message, file and line") {
  const Shell shell;
  shell.write("k.sass", "NOP\nFADD R0, R1 R2\n");
  const Reply reply = shell.run("smsp simulate k.sass --json");
  CHECK(reply.status == 2);
  CHECK(shows(reply.err, "k.sass:2:13: expected ','"));
  CHECK(nlohmann::json::parse(reply.out).at("error") ==
        nlohmann::json{{"message", "expected ',' or the end of the instruction"}, {"file", "k.sass"}, {"line", 2}});
  CHECK(nlohmann::json::parse(shell.run("smsp simulate k.sass --warps x --json").out).at("error").size() == 1);
}

TEST_CASE("No name can drive a terminal, reorder a line or break a page, in any view or error") {
  const std::string bad = GENERATE("\xc2\x9b", "\xe2\x80\xae", "\xe9", "\x7f", "\xef\xbf\xbf");
  const std::string command = GENERATE("simulate k.trace", "simulate k.trace --json", "simulate k.trace --html -",
                                       "sweep k.trace --warps 1,2 --svg -", "sweep k.trace --warps 1,2 --csv -",
                                       "simulate k.trace --kernel other");
  const Shell shell;
  shell.write("k.trace", ".kernel ab" + bad + "cd\nIADD R0, R0, R1\n");
  const Reply reply = shell.run("smsp " + command + " 2>&1");
  INFO(command);
  CHECK(shows(reply.out, "ab"));
  CHECK_FALSE(shows(reply.out, bad));
}

TEST_CASE("A name in another script is shown as it is") {
  CHECK(shows(Shell().run("printf '.kernel café_核\\nNOP' | smsp simulate -").out, "café_核"));
}

TEST_CASE("An output path is checked before the input is even read") {
  const std::string path = GENERATE("nowhere/page.html", "traces");
  CHECK(shows(Shell().run("smsp simulate missing.sass --html " + path).err, "cannot write " + path));
}

TEST_CASE("An interrupt stops the compiler and leaves no temporary file") {
  const std::string signal = GENERATE("INT", "TERM");
  const Shell shell;
  shell.write("k.cu", "");
  shell.write("nvcc", "#!/bin/sh\ntouch \"$TMPDIR/own\"; kill -" + signal + " $PPID; sleep 20; touch finished\n");
  const Reply reply = shell.run(
      "chmod +x nvcc; mkdir tmp; env --default-signal TMPDIR=tmp PATH=\"$PWD:$PATH\" smsp simulate k.cu; "
      "kill -l $?; ls -A tmp finished");
  CHECK(reply.out == signal + "\ntmp:\n");
}

TEST_CASE("A Perfetto trace of a full SM stays small by default") {
  const Shell shell;
  REQUIRE(shell.run("smsp simulate traces/add_chain.trace --warps 16 --perfetto p.json").status == 0);
  CHECK(std::filesystem::file_size(shell.path("p.json")) > 1'000'000);
  CHECK(std::filesystem::file_size(shell.path("p.json")) < 15'000'000);
}

TEST_CASE("A file may follow two dashes") {
  CHECK(Shell().run("echo NOP >./-k.sass; smsp simulate --warps 2 -- -k.sass").status == 0);
}

TEST_CASE("smsp gpus lists every shipped file, and which of them was measured") {
  const Shell shell;
  const auto gpus = nlohmann::json::parse(shell.run("smsp gpus --json").out).at("gpus");
  CHECK(std::to_string(gpus.size()) + "\n" == shell.run("ls arch/ | wc -l").out);
  for (const auto& gpu : gpus)
    CHECK((gpu.at("basis") == "measured") == (gpu.at("name") == "h100" || gpu.at("name") == "h200"));
}
