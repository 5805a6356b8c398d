// The distances that the compiler keeps between two instructions of one warp.
#pragma once

#include "arch/arch.hpp"
#include "isa/effects.hpp"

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

/// Less than this is sure to be too little, whatever bypass the two instructions may have between them.
int least_result_latency(const Forwarding& forwarding, const Arch& arch);

/// So that the second of two writes to a register lands last.
int overwrite_latency(const OpcodeClass& first, const OpcodeClass& second);

/// So that the second instruction finds its pipe or queue free. 0 when they need not share one.
int unit_spacing(const OpcodeClass& first, const OpcodeClass& second, const Arch& arch);

/// No `unit_spacing` after this class is longer.
int longest_unit_spacing(const OpcodeClass& first, const Arch& arch);

}  // namespace smsp
