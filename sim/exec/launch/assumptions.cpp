#include "exec/launch/assumptions.hpp"

#include <algorithm>
#include <bit>

namespace smsp::exec {

bool can_change_barriers(Assumed what) {
  switch (what) {
    case Assumed::taken:
    case Assumed::not_taken:
    case Assumed::trips:
    case Assumed::search_ends:
    case Assumed::frees_loop:
    case Assumed::no_early_exit:
    case Assumed::case_order:
    case Assumed::random_case:
    case Assumed::outside_call:
    case Assumed::trap:
    case Assumed::operand:
    case Assumed::mbarrier:
    case Assumed::tensor_load: return true;
    default: return false;
  }
}

void Assumptions::merge(const Assumptions& other) {
  for (std::size_t index = 0; index < made_.size(); ++index) {
    made_[index] |= other.made_[index];
    retracted_[index] |= other.retracted_[index];
  }
}

std::vector<Assumption> Assumptions::list(const Program& program) const {
  std::vector<Assumption> all;
  for (std::uint32_t index = 0; index < made_.size(); ++index) {
    const Instruction& at = program.instructions[index];
    for (std::uint32_t kinds = made_[index] & ~retracted_[index]; kinds != 0; kinds &= kinds - 1) {
      all.push_back({static_cast<Assumed>(std::countr_zero(kinds)), index, at.address, at.opcode});
    }
  }
  std::ranges::stable_sort(all, {}, &Assumption::what);
  return all;
}

}  // namespace smsp::exec
