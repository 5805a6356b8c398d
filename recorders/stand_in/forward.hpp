// Many calls are another under a second name: the runtime's are the driver's, and each that takes a stream has a twin
// for the per-thread default stream. CUDA passes only integers, pointers and structs of them, so such a call can hand
// on its arguments as machine words, without knowing how many are in use.
#pragma once

#include <cstdint>

namespace smsp::record {

using Word = std::uintptr_t;

}  // namespace smsp::record

#define SMSP_WORDS(type) \
  type a, type b, type c, type d, type e, type f, type g, type h, type i, type j, type k, type l, type m, type n

/// Defines the symbol `name` to return `expression`, in which `call()` calls the symbol `target`.
#define SMSP_FORWARD(name, target, expression)                                  \
  extern "C" int target_of_##name(SMSP_WORDS(smsp::record::Word)) asm(#target); \
  extern "C" int forward_##name(SMSP_WORDS(smsp::record::Word)) asm(#name);     \
  int forward_##name(SMSP_WORDS(smsp::record::Word)) {                          \
    const auto call = [&] { return target_of_##name(SMSP_WORDS()); };           \
    return expression;                                                          \
  }

/// Defines one of the runtime's calls as the driver's that takes the same arguments.
#define SMSP_SAME_AS(name, target) SMSP_FORWARD(name, target, smsp_runtime_result(call()))

/// Defines the twin of a call, for which the null stream is the thread's own.
#define SMSP_PER_THREAD(name, target) \
  SMSP_FORWARD(name, target, smsp_leave_per_thread((smsp_enter_per_thread(), call())))

extern "C" {

// Each returns its argument.
int smsp_runtime_result(int result);
int smsp_leave_per_thread(int result);
void smsp_enter_per_thread();
}
