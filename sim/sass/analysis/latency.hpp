// The distances that the compiler keeps between two instructions of one warp.
#pragma once

#include "arch/arch.hpp"
#include "sass/isa/effects.hpp"

namespace smsp {

/// A scoreboard counter's rise is not seen by an instruction that issues in the next cycle.
inline constexpr int kCounterDelay = 2;

/// One register on its way from one instruction to another.
struct Forwarding {
  const Instruction& producer;
  const OpcodeClass& from;
  const OpcodeClass& to;
  const RegisterUse& read;
  int index = 0;  ///< of the register in its file
};

int result_latency(const Forwarding& forwarding, const Arch& arch);

/// A shorter distance than this is sure to give a wrong result, whatever bypass the two instructions may have between
/// them.
int least_result_latency(const Forwarding& forwarding, const Arch& arch);

/// Returns the cycles needed between two writes to one register, so that the second lands last.
int overwrite_latency(const OpcodeClass& first, const OpcodeClass& second);

/// Returns the cycles after which the second instruction finds its pipe or queue free, or 0 if they share none.
int unit_spacing(const OpcodeClass& first, const OpcodeClass& second, const Arch& arch);

/// Returns the largest `unit_spacing` that any instruction can need after this class.
int longest_unit_spacing(const OpcodeClass& first, const Arch& arch);

}  // namespace smsp
