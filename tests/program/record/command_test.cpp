// What smsp capture refuses before it runs anything.
#include "program/record/captured.hpp"

TEST_CASE("A capture that cannot work is refused before the program starts") {
  const Shell shell;
  shell.run("mkdir old && echo earlier >old/capture.json && touch file");
  const auto [options, message] = GENERATE(table<std::string, std::string>({
      {"-o out", "the program to run goes after --"},
      {"--", "-o DIR is missing"},
      {"-o old --", "holds a capture already"},
      {"-o file/out --", "file: is not a folder"},
      {"-o out --arch a100 --", "--arch and --set need --no-gpu"},
      {"-o out --no-gpu --arch h10 --", "no GPU or readable file is named h10"},
      {"-o out --no-gpu --set sms --", "KEY=VALUE"},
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
