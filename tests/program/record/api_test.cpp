// What the calls of programs/api.cu give with no GPU.
#include "program/record/captured.hpp"

TEST_CASE("The driver's and the runtime's calls give what they gave on an H200", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const std::string api = SMSP_PROGRAM_DIR "/api";
  const Captured run(shell, "--no-gpu --arch h200", api + ' ' + api + ".cubin " + api + ".fatbin");
  shell.write("printed", run.reply.out);
  const std::string differences =
      shell.run("diff printed " SMSP_SOURCE_DIR "/tests/program/record/programs/api.txt").out;
  INFO(differences);
  CHECK(differences.empty());
}
