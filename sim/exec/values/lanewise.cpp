#include "exec/values/lanewise.hpp"

namespace smsp::exec {
namespace {

constexpr int kFirstResultRow = 6;

void run_on_copies(const LaneKernel& kernel, const Action& action, Registers& registers, LaneMask active,
                   LaneMask known) {
  static constexpr LaneOperands kCopies = {
      .sources = {0, sizeof(Row), 2 * sizeof(Row), 3 * sizeof(Row), 4 * sizeof(Row), 5 * sizeof(Row)},
      .results = {kFirstResultRow * sizeof(Row), (kFirstResultRow + 1) * sizeof(Row)},
      .conditions = {Condition{Flag{0}}, Condition{Flag{1}}},
      .flag_results = {Flag{0}, Flag{1}}};
  std::array<Row, kFirstResultRow + 2> rows;
  std::array<Truth, 2> flags;
  for (int index = 0; index < kernel.sources; ++index) registers.read(action.sources[index], rows[index].words);
  for (int index = 0; index < kernel.conditions; ++index) {
    flags[index].bits = registers.test(action.conditions[index]).bits & active;
  }
  LaneOperands operands = kCopies;
  operands.mode = action.mode;
  kernel.loop()(operands, {{rows.data()}, flags.data()}, kAllLanes, 0);
  for (int index = 0; index < kernel.words; ++index) {
    registers.write_inline(action.results[index], rows[kFirstResultRow + index].words, known, active);
  }
  for (int index = 0; index < kernel.flags; ++index) {
    registers.write(action.flag_results[index], Truth::of(flags[index].bits, known), active);
  }
}

}  // namespace

[[gnu::noinline]] void run_kernel(const LaneKernel& kernel, const Action& action, Registers& registers, LaneMask active,
                                  LaneMask known) {
  in_widest_vectors<run_on_copies, const LaneKernel&, const Action&, Registers&>(kernel, action, registers, active,
                                                                                 known);
}

}  // namespace smsp::exec
