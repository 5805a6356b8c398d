#include "study/timeline/async_units.hpp"

#include "study/metrics/operations.hpp"
#include "study/metrics/usage.hpp"

namespace smsp {

AsyncUnits::AsyncUnits(const Scenario& scenario) : arch_(scenario.arch), tensor_free_(arch_.sub_partitions) {
  for (const Subject& subject : scenario.subjects) {
    roles_.push_back(roles_of(subject.kernel.program, arch_));
    std::vector<int>& cycles = wgmma_cycles_.emplace_back();
    for (const Instruction& instruction : subject.kernel.program.instructions) {
      cycles.push_back(arch_.class_of(instruction)->role == Role::wgmma ? wgmma_cycles(instruction, arch_) : 0);
    }
  }
}

std::optional<AsyncUnits::Busy> AsyncUnits::start(const IssueEvent& event) {
  const auto take = [&](Unit unit, Cycle& free, Cycle cycles) {
    const Cycle begin = std::max(free, event.cycle);
    free = begin + cycles;
    return Busy{unit, begin, free};
  };
  if (const int cycles = wgmma_cycles_[event.warp.job][event.op]; cycles > 0) {
    return take(Unit::tensor, tensor_free_[event.warp.sub_partition], cycles);
  }
  if (event.step == nullptr) return std::nullopt;
  const Step::Details& details = event.step->details;
  const Cycle bytes = std::max(Cycle{details.sectors} * kBytesOfSector, Cycle{details.bytes});
  const OuterMemorySystem& outer = arch_.memory.outer;
  if (details.signal == Signal::copy_in) return take(Unit::tma, loads_free_, bytes / outer.bulk_load_bytes + 1);
  if (details.signal == Signal::copy_out) return take(Unit::tma, stores_free_, bytes / outer.bulk_store_bytes + 1);
  if (goes_to_load_store(roles_[event.warp.job][event.op]) && details.wavefronts > 0) {
    return take(Unit::banks, banks_free_, details.wavefronts);
  }
  return std::nullopt;
}

}  // namespace smsp
