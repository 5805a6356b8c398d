// What smsp capture refuses before it runs anything.
#include "program/record/captured.hpp"

TEST_CASE("A capture that cannot work is refused before the program starts") {
  const Shell shell;
  shell.run("mkdir old && echo earlier >old/capture.json && touch file && mkdir linked && ln -s .. linked/data");
  const auto [options, message] = GENERATE(table<std::string, std::string>({
      {"-o out", "the program to run goes after --"},
      {"--", "-o DIR is missing"},
      {"-o old --", "holds a capture already"},
      {"-o linked --", "is a link"},
      {"-o file/out --", "file: is not a folder"},
      {"-o out --arch a100 --", "--arch and --set need --no-gpu"},
      {"-o out --no-gpu --arch h10 --", "no GPU or readable file is named h10"},
      {"-o out --no-gpu --set sms --", "KEY=VALUE"},
      {"-o out --no-values --", "--no-values and --all-values need --no-gpu"},
      {"-o out --no-gpu --no-values --all-values --", "and not both"},
      {"-o out --count 0 --", "--count"},
      {"-o out --nogpu --", "did you mean --no-gpu"},
  }));
  const Reply reply = shell.run("smsp capture " + options + " touch ran");
  INFO(options << ": " << reply.err);
  CHECK(reply.status == 2);
  CHECK(has(reply.err, message));
  CHECK_FALSE(exists(shell.path("ran")));
  CHECK(shell.read("old/capture.json") == "earlier\n");
}

TEST_CASE("A program's words, input, output and exit status pass through", "[toolkit]") {
  const Shell shell;
  const Reply reply =
      shell.run("echo in | smsp capture -o out --no-gpu -- sh -c 'cat; echo \"$0\"; exit 5' '--help $(x)'");
  CHECK(reply.status == 5);
  CHECK(reply.out == "in\n--help $(x)\n");
  CHECK(has(reply.err, "Nothing was captured: the program launched no kernel."));
  CHECK_FALSE(exists(shell.path("out")));
  CHECK(has(shell.run("touch app; smsp capture -o out --no-gpu -- app").err, "did you mean ./app?"));
}

TEST_CASE("A second capture into a folder is refused while the first one runs", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const Captured run(shell, "--no-gpu",
                     "sh -c 'smsp capture -o ./out/ --force --no-gpu -- touch ran; " SMSP_PROGRAM_DIR
                     "/scenes ranges'");
  CHECK(has(run.reply.err, "another smsp capture is writing to this folder"));
  CHECK_FALSE(exists(shell.path("ran")));
  CHECK(run.launches.size() == 7);
}

TEST_CASE("A cut is said and stored, and so is a --force that replaces nothing", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const Captured cut(shell, "--no-gpu --skip 1 --count 2", SMSP_PROGRAM_DIR "/scenes ranges");
  CHECK(has(cut.reply.err, "Only the first 2 of 6 launches were kept"));
  CHECK(nlohmann::json::parse(shell.read("out/capture.json"))["launches_cut"] == 4);
  const Captured nothing(shell, "--no-gpu", "true");
  CHECK(has(nothing.reply.err, "The earlier capture in out is still there."));
  CHECK(nothing.launches == cut.launches);
}

TEST_CASE("--force removes the files of a capture that were named by another hash", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  shell.run("mkdir -p out/code out/data && touch out/code/0123456789abcdef.sass out/data/fedcba9876543210-4.bin");
  shell.write("out/capture.json",
              R"({"code": "code/0123456789abcdef.sass", "content": "data/fedcba9876543210-4.bin"})");
  CHECK(Captured(shell, "--no-gpu", SMSP_PROGRAM_DIR "/scenes ranges").launches.size() == 7);
  CHECK(shell.run("find out -name '0123*' -o -name 'fedc*'").out.empty());
}

TEST_CASE("A capture that its folder cannot take after all is saved elsewhere", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const Reply reply =
      shell.run("mkdir tmp; TMPDIR=$PWD/tmp smsp capture -o out --no-gpu -- sh -c 'touch out/code; " SMSP_PROGRAM_DIR
                "/scenes ranges'");
  CHECK(reply.status == 2);
  CHECK(has(reply.err, "out: Not a directory; the capture was saved in " + shell.path("tmp").string()));
  CHECK(has(shell.run("smsp simulate tmp/*").out, "us in 7 launches"));
}
