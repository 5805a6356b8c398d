// What the programs in programs/libraries print with no GPU.
#ifdef SMSP_HAS_LIBRARIES

#include <fstream>
#include <sstream>

#include "program/record/captured.hpp"

namespace {

/// Lines are equal up to a "~", and the numbers after it are equal but for rounding.
void check_as_on_gpu(const std::string& printed, const std::string& name) {
  std::ifstream on_gpu(SMSP_SOURCE_DIR "/tests/program/record/programs/libraries/" + name + ".txt");
  REQUIRE(on_gpu);
  std::istringstream ours(printed);
  for (std::string right, line; std::getline(on_gpu, right);) {
    // The real library also prints which parameter it turns down.
    if (right.starts_with(" ** On entry")) continue;
    REQUIRE(std::getline(ours, line));
    INFO(right);
    const std::size_t mark = right.find('~');
    CHECK(line.substr(0, mark) == right.substr(0, mark));
    if (mark == std::string::npos || mark >= line.size()) continue;
    std::istringstream numbers(line.substr(mark + 1));
    std::istringstream right_numbers(right.substr(mark + 1));
    for (double number = 0, right_number = 0; right_numbers >> right_number;) {
      numbers >> number;
      CHECK(number == Approx(right_number).epsilon(2e-4));
    }
  }
}

}  // namespace

TEST_CASE("The calls of the closed libraries give what they gave on an H100", "[toolkit]") {
  const Shell shell;
  const std::string name = GENERATE("blas", "dnn");
  check_as_on_gpu(Captured(shell, "--no-gpu", SMSP_PROGRAM_DIR "/calls_" + name).reply.out, name);
}

TEST_CASE("cuDNN's older calls convolve as its graphs did on an H100", "[toolkit]") {
  const Shell shell;
  check_as_on_gpu(Captured(shell, "--no-gpu", SMSP_PROGRAM_DIR "/calls_dnn older").reply.out, "dnn");
}

TEST_CASE("cuBLASLt's epilogues apply ReLU and GELU to the product", "[toolkit]") {
  const Shell shell;
  CHECK(Captured(shell, "--no-gpu", SMSP_PROGRAM_DIR "/calls_uses activations").reply.out ==
        "256, some from negative ones\n");
}

TEST_CASE("Every view marks a library call's time as an estimate, which follows the GPU that is simulated",
          "[toolkit]") {
  const Shell shell;
  CHECK(has(shell.run("smsp run -o out -- " SMSP_PROGRAM_DIR "/calls_uses product").err, "library call, estimated"));
  CHECK(has(shell.run("smsp simulate out").out, "estimates from their shapes"));
  CHECK(has(shell.run("smsp simulate out --html -").out, "estimates from their shapes"));
  CHECK(has(shell.run("smsp compare out out").out, "with estimates from their shapes"));
  const auto call_on = [&](const std::string& arch) {
    return nlohmann::json::parse(shell.run("smsp simulate out --json --arch " + arch).out)["library_calls"][0];
  };
  CHECK(call_on("h100")["origin"] == "estimated");
  // The peaks of FP32 are 67 and 19.5 TFLOP/s.
  CHECK(call_on("a100")["microseconds"].get<double>() > 2.5 * call_on("h100")["microseconds"].get<double>());
}

TEST_CASE("A library call that reaches beyond an allocation is an illegal address, with its name", "[toolkit]") {
  const Shell shell;
  const Reply reply = Captured(shell, "--no-gpu", SMSP_PROGRAM_DIR "/calls_uses beyond").reply;
  CHECK(reply.out == "cudaErrorIllegalAddress\n");
  CHECK(has(reply.err, "cublasSscal uses 4194304 bytes"));
}

TEST_CASE("Another closed library makes its handle, and its first real call stops the program by name", "[toolkit]") {
  const Shell shell;
  const Reply reply = Captured(shell, "--no-gpu", SMSP_PROGRAM_DIR "/calls_uses sparse").reply;
  CHECK(reply.out == "Create: 0\n");
  CHECK(has(reply.err, "calls cusparseXcoo2csr, which smsp lacks"));
  CHECK(reply.status == 2);
}

#endif
