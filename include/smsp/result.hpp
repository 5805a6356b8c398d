// What a simulation found. Counts are per SM, in warp instructions and SM cycles; shares run from 0 to 1.
// The names are those of the JSON, which docs/command-line.md describes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "smsp/diagnosis.hpp"
#include "smsp/guess.hpp"

namespace smsp {

struct StallCount {
  std::string_view reason;  ///< Nsight Compute's name; valid for as long as the program runs
  std::uint64_t cycles = 0;
};

/// Warp-cycles by reason, largest first, without the zeros.
using Stalls = std::vector<StallCount>;

struct PipeUse {
  std::string name;
  std::uint64_t instructions = 0;
  double utilization = 0;
};

struct ControlCode {
  int stall = 1;
  bool yield = false;
  bool dual = false;
  std::optional<int> write_counter;
  std::optional<int> read_counter;
  std::vector<int> waits;
};

struct InstructionResult {
  std::uint64_t address = 0;
  std::string opcode;
  std::string text;
  std::string source;  ///< file:line of CUDA source, where the input says
  ControlCode control;
  std::string pipe;  ///< the one that it used most
  std::uint64_t executions = 0;
  Stalls stalls;                ///< while it was the next to issue
  Stalls measured_samples;      ///< from an Nsight Compute source page
  std::optional<int> producer;  ///< the instruction that it waited for longest, as an index in the listing
  std::string unit;             ///< the pipe that it waited for longest
  std::uint64_t bank_conflict_cycles = 0;
  std::uint64_t reuse_hits = 0;
  std::uint64_t shared_wavefronts = 0;
  std::uint64_t ideal_shared_wavefronts = 0;
  std::uint64_t sectors = 0;
  std::uint64_t ideal_sectors = 0;
};

struct SourceLineResult {
  std::string source;
  std::string text;  ///< known when the input is that source file, or a capture that holds it
  std::uint64_t executions = 0;
  Stalls stalls;
};

/// Cycles per iteration that no schedule can beat.
struct LowerBound {
  std::string resource;
  double cycles = 0;
};

/// One instruction of the longest loop-carried dependence cycle.
struct ChainLink {
  std::uint64_t address = 0;
  std::string text;
  int latency = 0;  ///< to the next link
};

/// The occupancy of one SM.
struct Residency {
  std::uint64_t blocks = 0;  ///< that this SM runs in all
  int blocks_at_once = 0;
  int warps_at_once = 0;
  std::string limiter;
  int registers = 0;     ///< of each thread
  int shared_bytes = 0;  ///< of each block, static and dynamic
};

struct Range {
  double lowest = 0;
  double highest = 0;
};

struct KernelResult {
  std::string name;
  std::string description;  ///< what ran, in words
  std::int64_t cycles = 0;
  std::uint64_t instructions = 0;
  double ipc = 0;
  std::optional<std::uint64_t> iterations;  ///< absent for a launch
  std::optional<double> cycles_per_iteration;
  std::optional<Residency> occupancy;
  Stalls measured_samples;

  // With several kernels.
  std::optional<double> ipc_alone;
  std::optional<double> relative_speed;
  std::optional<Range> relative_speed_range;  ///< over the phases

  // With Request::listing or Request::timeline.
  std::vector<InstructionResult> listing;
  std::vector<SourceLineResult> source_lines;  ///< hottest first

  // With Request::explain.
  std::string bounded_loop;        ///< what `bounds` and `critical_cycle` are about
  std::vector<LowerBound> bounds;  ///< largest first
  std::vector<ChainLink> critical_cycle;

  // With several launches, on the whole GPU.
  std::optional<double> microseconds_alone;
  std::optional<double> microseconds_together;  ///< until it ends
};

struct Limit {
  std::string resource;
  double speedup = 1;  ///< if it were unlimited
};

/// Two resources that limit the speed together, so that lifting one alone gains little.
struct LimitPair {
  std::vector<std::string> resources;
  double speedup = 1;  ///< if both were unlimited
};

/// A what-if whose run deadlocked or passed the limit on instructions, so that its speed-up is not known.
struct UnfinishedWhatIf {
  std::string name;  ///< a resource, two of them, another change of `what_ifs`, or the kind of a finding
  std::string cause;
};

struct Interference {
  std::string resource;
  std::vector<double> relative_speed;  ///< of each kernel, if it were unlimited
};

/// Cycles [begin, end) that a warp spends in one state. Instructions are indices in its kernel's listing.
struct Span {
  std::int64_t begin = 0;
  std::int64_t end = 0;
  std::string_view reason;
  int instruction = 0;
  int producer = -1;
};

struct WarpTrack {
  int kernel = 0;
  std::uint64_t block = 0;
  int warp = 0;
  std::vector<Span> spans;
};

/// How many instructions a unit holds in each cycle of the window.
struct UnitTrack {
  std::string name;
  std::vector<std::uint8_t> busy;
};

struct SubPartitionTracks {
  int index = 0;
  std::vector<WarpTrack> warps;
  std::vector<UnitTrack> units;  ///< "issue", then the pipes in use
};

struct Timeline {
  std::int64_t begin = 0;
  std::int64_t end = 0;
  std::vector<SubPartitionTracks> sub_partitions;
};

/// A launch on the whole GPU.
struct GpuResult {
  std::uint64_t blocks = 0;
  std::uint64_t threads_per_block = 0;
  std::int64_t active_cycles = 0;  ///< the mean over all SMs
  std::int64_t elapsed_cycles = 0;
  double clock_mhz = 0;
  int busy_sms = 0;
  double waves = 0;  ///< the grid's blocks divided by those that the GPU holds at once
  std::uint64_t instructions = 0;
  std::uint64_t tensor_instructions = 0;
  std::uint64_t device_read_bytes = 0;
  std::uint64_t device_write_bytes = 0;
  std::uint64_t l2_read_bytes = 0;
  std::uint64_t l2_write_bytes = 0;
  int sms = 0;             ///< the busy and the idle ones
  std::string_view bound;  ///< what decides when the launch ends; valid for as long as the program runs
};

struct Result {
  std::string arch;
  std::vector<std::string> settings;
  std::string verdict;
  std::int64_t cycles = 0;
  double microseconds = 0;
  std::uint64_t instructions = 0;
  double ipc = 0;
  double issued_ipc = 0;
  double issue_active = 0;
  std::uint64_t shared_wavefronts = 0;
  std::uint64_t conflict_wavefronts = 0;  ///< the shared wavefronts that bank conflicts cause
  Stalls stalls;
  std::vector<PipeUse> pipes;
  std::vector<KernelResult> kernels;
  std::vector<std::string> assumptions;

  std::optional<bool> fit_together;        ///< with several kernels
  Stalls added_stalls;                     ///< with several kernels: warp-cycles beyond the kernels' runs alone
  std::optional<double> set_speedup;       ///< with settings: over the unchanged architecture
  std::optional<Range> cycles_range;       ///< over the phases
  std::vector<Limit> limits;               ///< largest first
  std::vector<Interference> interference;  ///< the greatest relief first
  std::optional<Timeline> timeline;

  std::vector<std::string> unjudged;  ///< resources whose use is unknown, as the code is a fragment with no addresses
  std::vector<Guess> guesses;         ///< the data behind `assumptions`
  // For a launch that has the GPU to itself. Its `cycles` and the like are those of an SM that ends last.
  std::optional<GpuResult> gpu;
  std::optional<Range> microseconds_range;      ///< up to infinity, if a guess is unbounded
  std::optional<double> measured_microseconds;  ///< if a capture has it
  std::vector<Throughput> throughput;           ///< this and the next five are largest first
  std::vector<Arithmetic> arithmetic;
  std::vector<GlobalAccess> accesses;
  std::vector<WaitShare> waits;
  std::vector<Finding> findings;
  std::vector<Limit> what_ifs;        ///< with Request::explain: changes that are no single resource of `limits`
  std::vector<MemoryTraffic> memory;  ///< from the SM outwards
  std::optional<double> noise;        ///< with Request::explain: the gain that starting the warps differently can bring
  std::optional<Overview> overview;

  std::vector<LimitPair> pairs;                       ///< with Request::explain, for one kernel
  std::vector<UnfinishedWhatIf> unfinished_what_ifs;  ///< these are left out of the lists above
  std::optional<double> findings_speedup;             ///< if there are several, and all were fixed
  std::optional<double> whole_gpu_microseconds;       ///< of several launches that start together on the whole GPU
};

}  // namespace smsp
