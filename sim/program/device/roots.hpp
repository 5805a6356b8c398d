// Names the places from which a kernel's instructions take pointers that no other instruction has computed.
#pragma once

#include <map>

#include "program/device/reach.hpp"

namespace smsp::device {

class Roots {
 public:
  /// Lists the roots and the variables in `reach` as it meets them.
  Roots(const CompiledKernel& kernel, Reach& reach) : kernel_(kernel), reach_(reach) {}

  Origin origin_of(const Root& root);
  [[nodiscard]] const Root& operator[](Origin origin) const { return reach_.roots[origin.root]; }

  /// What the constants, symbols and special registers of an instruction give to that word of its result.
  Origins read_by(int instruction, int word);

 private:
  void add_constant(int bank, std::optional<int> offset, Origins& origins);
  [[nodiscard]] std::optional<int> offset_of(const Operand& constant, int instruction) const;

  const CompiledKernel& kernel_;
  Reach& reach_;
  std::map<Root, std::uint32_t> indices_;
};

}  // namespace smsp::device
