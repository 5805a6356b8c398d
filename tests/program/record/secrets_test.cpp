// What a capture keeps of the program's data, and what it leaves out.
#include "program/record/captured.hpp"

namespace {

const std::string kModel = "./model";

void build_model(const Shell& shell) {
  REQUIRE(
      shell.run("nvcc -arch=sm_90 -cudart shared -o model " SMSP_SOURCE_DIR "/tests/program/record/programs/model.cu")
          .status == 0);
}

/// How many of the capture's files hold "SECRET", as it is or as a listing spells it.
int files_with_secrets(const Shell& shell) {
  return std::stoi(shell.run("grep -rlE 'SECRET|0x53, 0x45, 0x43, 0x52' out | wc -l").out);
}

std::string prediction(const Shell& shell) {
  const nlohmann::json report = nlohmann::json::parse(shell.run("smsp simulate out --json").out);
  std::string text = report.at("launches").at(0).at("guesses").dump();
  for (const auto& launch : report.at("launches")) text += launch.at("microseconds").dump() + launch.at("gpu").dump();
  return text;
}

}  // namespace

TEST_CASE("By default a capture keeps only the data that decides its time", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  build_model(shell);
  const Captured whole(shell, "--no-gpu --content-bytes 1000000", kModel);
  CHECK(files_with_secrets(shell) > 0);
  const std::string expected = prediction(shell);

  const Captured pruned(shell, "--no-gpu", kModel);
  CHECK(has(pruned.reply.err, "Only what can decide a time was kept"));
  CHECK(pruned.content(0, 0).size() == 128 << 10);
  CHECK(pruned.content(0, 8) == "unknown");
  CHECK(pruned.content(1, 8) == "unknown");
  CHECK(pruned.content(2, 8).size() == 128);  // too small for the quick way to a square root
  CHECK(pruned.content(3, 0).size() == 128);
  CHECK(files_with_secrets(shell) == 0);
  CHECK(prediction(shell) == expected);

  const Captured bare(shell, "--no-gpu --no-content", kModel);
  CHECK(files_with_secrets(shell) == 0);
  CHECK(prediction(shell) != expected);

  const Captured large(shell, "--no-gpu", kModel + " large");
  CHECK(large.content(0, 0) == bytes_of({77}));
  CHECK(files_with_secrets(shell) == 0);
}

TEST_CASE("Without nvdisasm a capture says that it kept more, and --no-content still keeps nothing", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  build_model(shell);
  const auto capture = [&](const std::string& options) {
    return shell.run(
        "mkdir -p bin; ln -sf $(command -v cuobjdump smsp) bin; PATH=$PWD/bin smsp capture -o out --force " + options +
        " -- " + kModel);
  };
  CHECK(has(capture("--no-gpu").err, "Without nvdisasm smsp cannot tell which data decides a time"));
  CHECK(files_with_secrets(shell) > 0);
  CHECK(has(capture("--no-gpu --no-content").err, "Code is kept as cubins"));
  CHECK(files_with_secrets(shell) == 0);
  CHECK(shell.run("smsp simulate out").status == 0);
}

TEST_CASE("With no GPU, two runs of a program give the same capture", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  build_model(shell);
  CHECK(Captured(shell, "--no-gpu", kModel).launches == Captured(shell, "--no-gpu", kModel).launches);
}
