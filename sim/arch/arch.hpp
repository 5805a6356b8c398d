// A GPU's SM as data. docs/architecture-files.md describes every value.
#pragma once

#include <array>
#include <climits>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "arch/chip.hpp"
#include "arch/front_end.hpp"
#include "arch/host.hpp"
#include "arch/libraries.hpp"
#include "arch/memory.hpp"
#include "arch/mnemonic.hpp"
#include "arch/role.hpp"

namespace smsp {

inline constexpr int kMostSubPartitions = 8;
inline constexpr int kMostWarpSlots = 32;  ///< of a sub-partition
inline constexpr int kMostPipes = 16;
inline constexpr int kMostBanks = 4;

enum class SchedulerPolicy : std::uint8_t {
  greedy_round_robin,
  greedy_oldest,
  greedy_youngest,
  round_robin,
  least_issued
};

/// How the policy least_issued counts each warp's issues.
struct IssueTally {
  int most = 15;  ///< an issue beyond this halves every warp's tally
  int delay = 0;  ///< from an issue until the choice sees it
};

struct Pipe {
  /// A pipe of this width is never busy.
  static constexpr int kAnyLanes = INT_MAX;

  std::string name;
  int lanes = 32;
  int shared_by = 1;     ///< sub-partitions that use one instance
  int queue = 1;         ///< entries that each sub-partition has in front of it, for all roles but math
  int queue_cycles = 0;  ///< from an instruction's start until its entry is free
};

/// Keeps instructions out of a pipe that this one does not use itself.
struct PipeBlock {
  int pipe = 0;
  int cycles = 0;
};

/// Opcodes that the SM treats alike.
struct OpcodeClass {
  std::string name;
  std::vector<std::string> opcodes;  ///< IMAD, or IMAD.WIDE for an IMAD with that modifier
  Role role = Role::math;
  std::vector<int> pipes;         ///< indices of the pipes that can take it, the preferred one first
  std::vector<int> also;          ///< a pipe that it needs and holds as well
  std::vector<PipeBlock> blocks;  ///< at most one
  bool own_latches = false;       ///< its operands wait in the second set of latches, which has its own reuse entries
  bool burst = false;             ///< reads all banks at once, a row of registers each cycle
  bool tensor_clock = false;
  int droop =
      0;  ///< the load on the clock of one a cycle in every sub-partition; of an asynchronous MMA, a busy pipe's
  int dispatches = 1;     ///< times that it is dispatched; the sub-partition stands still between them
  int result_slot = 0;    ///< cycles by which its result follows that of the quickest instructions
  int result_cycles = 1;  ///< for which that result holds the path to the register file
  int passes = 1;         ///< times that it goes through its pipe
  bool tracked = false;   ///< the compiler waits for its result with a scoreboard counter, not with stall counts
  int latency = 4;        ///< to a consumer in the same pipe; a typical figure when tracked
  int cross_latency = 5;  ///< to any other consumer
  int read_latency = 0;   ///< until a tracked instruction has read its sources
  int resolve = 0;        ///< a branch or sleep holds its warp this long, taken or not
  int min_stall = 1;      ///< the least stall count that the compiler gives it
};

struct RegisterBanks {
  bool contended = true;                    ///< an ideal register file has a port for every read and write
  std::vector<int> bank_by_register{0, 1};  ///< a pattern that repeats
  int read_ports = 1;                       ///< of each bank
  int read_window = 3;                      ///< cycles in which an instruction may read without a delay
  int write_after = 6;                      ///< from a dispatch until the quickest results can be read from their bank
  int freeze_after = 5;  ///< from an instruction's issue until its dispatch stall reaches the scheduler
  int load_wait = 0;  ///< cycles for which a load's result gives way to math that writes its bank; 0: it never has to
  int load_turn = 1;  ///< cycles for which the load then keeps math off the result path
  /// A running wgmma has the banks and the result path for the first half of each such period; 0: it never has.
  int wgmma_period = 0;
  int dispatch_gap = 1;  ///< between two dispatches of one instruction
  int queued_read = 0;   ///< what the second register of a 64-bit source adds in a pipe behind a queue
  bool latches = true;   ///< each bank has one latch for each operand slot, and one path takes all results
  /// Hundredths of a cycle that an instruction loses on average with two, and with more, of its reads in one bank.
  std::array<int, 2> conflict_hundredths{};
};

/// What bounds the blocks that one SM holds.
struct Capacity {
  int warps = 64;
  int blocks = 32;
  int threads_per_block = 1024;
  int registers = 65536;
  int register_unit = 256;  ///< a warp's registers are allotted in multiples of this
  int shared_bytes = 0;
  int shared_unit = 128;
  int shared_reserved = 0;     ///< taken by CUDA from each block
  std::vector<int> carveouts;  ///< the sizes that shared memory can take from L1, ascending; if empty, any
  int small_blocks = 1;        ///< if this many fit, the carve-out leaves room for twice as many
  int barriers = 0;            ///< block barriers in all; 0: they never run out
  int cluster_blocks = 1;      ///< the most resident blocks of a launch that has clusters
  int cluster_size = 1;
  int tensor_columns = 0;  ///< of tensor memory
};

/// Offsets in constant bank 0.
struct ConstantLayout {
  int block_dim = 0x0;
  int grid_dim = 0xc;
  int parameters = 0x210;
};

/// The factors by which a measured duration may lie above or below the predicted one.
struct RangeWidths {
  double known_path = 1;
  double guessed_branch = 1;
  double guessed_work = 1;    ///< a trip count, an address or a tensor map
  double unmeasured_gpu = 1;  ///< multiplies the others
  double microseconds = 0;    ///< by which a launch's own cost varies, whatever its length
};

struct Arch {
  static constexpr int kAbsent = -1;

  std::string name;
  std::string description;
  std::vector<std::string> targets;  ///< sm_90
  bool measured = false;             ///< checked against a real card, rather than resting on published figures
  int sms = 1;
  int clock_mhz = 1000;
  int rated_clock_mhz = 1000;   ///< what a program is told, though many cards boost past it
  int tensor_clock_mhz = 1000;  ///< while a kernel runs that has an instruction of a class with `tensor_clock`
  int sub_partitions = 4;
  int issue_width = 1;    ///< instructions of one warp in one cycle
  int issuing_warps = 1;  ///< warps that a sub-partition issues from in one cycle: one, or else all that are eligible
  bool forwards_results = false;  ///< an ideal SM: nothing but a load from memory has to be waited for
  int guard_latency = 13;         ///< from writing a predicate to guarding an instruction with it
  int drain_stall = 1;            ///< what a stall count of zero with the yield flag stands for: the pipeline empties
  int queue_latency = 0;          ///< the least from a fixed-latency result to an instruction that goes through a queue
  int hazard_replay = 0;  ///< lost when the hardware catches a stall count that is too short; 0: it tracks nothing
  SchedulerPolicy policy = SchedulerPolicy::greedy_round_robin;
  bool oldest_block_first = false;  ///< of least_issued
  int give_way = 0;  ///< cycles for which least_issued counts the target of a taken branch as having yielded
  IssueTally tally;
  RegisterBanks registers;
  Capacity capacity;
  ConstantLayout constants;
  Chip chip;
  FrontEnd front;
  MemorySystem memory;
  HostCosts host;
  std::shared_ptr<const LibraryFits> libraries;
  RangeWidths range;
  std::vector<Pipe> pipes;
  std::vector<OpcodeClass> classes;
  /// By opcode: the patterns of `classes`, each with the index of its class, or kAbsent.
  std::map<std::string, std::map<std::string, int>> patterns;

  /// The class whose pattern matches most of the instruction's modifiers, or null for one that the GPU lacks.
  [[nodiscard]] const OpcodeClass* class_of(const Mnemonic& instruction) const;
  /// That pattern, with the index of its class.
  [[nodiscard]] const std::pair<const std::string, int>* pattern_of(const Mnemonic& instruction) const;
  /// Every opcode that has a class, without modifiers.
  [[nodiscard]] std::vector<std::string> opcodes() const;
  /// Cycles for which one instruction of the class holds one of its pipes.
  [[nodiscard]] int interval(const OpcodeClass& opcode_class, int pipe) const;
  /// The load on the clock of one instruction that the GPU has, and that holds the tensor pipe for so many cycles.
  [[nodiscard]] std::int64_t droop_of(const Mnemonic& instruction, std::int64_t tensor_cycles) const;
  /// The pipe that instructions of this role go to, if they have one.
  [[nodiscard]] std::optional<int> pipe_of(Role role) const;
  /// That of wgmma or of tcgen05.mma.
  [[nodiscard]] std::optional<int> async_mma_pipe() const;
  /// Cycles for which an asynchronous MMA holds a sub-partition's tensor core, for that many columns of its result.
  [[nodiscard]] int async_mma_cycles(int columns) const;
  [[nodiscard]] int bank_count() const;
  [[nodiscard]] int bank_of(int general_register) const;
};

}  // namespace smsp
