// Adds warps to a kernel's main loop until more of them stop helping.
#include <exception>
#include <iostream>
#include <smsp/simulate.hpp>

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: enough_warps FILE\n";
    return 2;
  }
  const smsp::LoadedKernel kernel = smsp::load(argv[1]);
  double best = 0;
  for (int warps = 1; warps <= 16; ++warps) {
    const smsp::Result result = smsp::simulate(kernel, {.warps = warps});
    if (result.ipc < 1.02 * best) break;
    best = result.ipc;
    std::cout << warps << " per sub-partition: IPC " << result.ipc << ". " << result.verdict << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
