// Any text is either refused with an InputError, or gives code that can be analysed and printed as a trace.
#include <cstdint>
#include <cstdlib>

#include "arch/load.hpp"
#include "sass/analysis/bounds.hpp"
#include "sass/analysis/derive_control.hpp"
#include "sass/analysis/loop_body.hpp"
#include "sass/input/read.hpp"
#include "sass/input/trace.hpp"

namespace {

bool same_instruction(const smsp::Instruction& a, const smsp::Instruction& b) {
  return a.text == b.text && a.control == b.control && a.memory == b.memory && a.operands.size() == b.operands.size();
}

/// An InputError from here is a finding too: what was printed must be readable.
void check_round_trip(const smsp::Workload& workload) {
  const smsp::Workload copy = smsp::read_text(smsp::print_trace(workload), "copy").kernels;
  const auto same_kernel = [](const smsp::Kernel& a, const smsp::Kernel& b) {
    const auto& ours = a.program.instructions;
    const auto& theirs = b.program.instructions;
    return std::equal(ours.begin(), ours.end(), theirs.begin(), theirs.end(), same_instruction) &&
           *std::get_if<smsp::Script>(&a.run) == *std::get_if<smsp::Script>(&b.run);
  };
  if (!std::equal(workload.begin(), workload.end(), copy.begin(), copy.end(), same_kernel)) std::abort();
}

void analyse(smsp::Kernel kernel, bool is_trace) {
  static const smsp::Arch kHopper = smsp::load_arch("h100");
  static const smsp::Arch kKepler = smsp::load_arch("k20");
  const smsp::Arch& arch = kernel.program.target == "sm_35" ? kKepler : kHopper;
  smsp::check_opcodes(kernel.program, arch);
  smsp::Kernel launched{kernel.program, smsp::Launch{}};
  smsp::derive_control(launched, arch);
  if (!is_trace) kernel.program = smsp::cut_loop(kernel.program).program;
  smsp::derive_control(kernel, arch);
  smsp::bounds_of(kernel.program, std::get<smsp::Script>(kernel.run), arch);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  smsp::Input input;
  try {
    input = smsp::read_text({reinterpret_cast<const char*>(data), size}, "fuzz");
    for (const smsp::Kernel& kernel : input.kernels) analyse(kernel, input.is_trace);
  } catch (const smsp::InputError&) {
    if (input.kernels.empty()) return 0;
  }
  check_round_trip(input.kernels);
  return 0;
}
