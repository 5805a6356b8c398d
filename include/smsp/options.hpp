// How to run a loaded kernel, as typed values. Each field is an option that docs/command-line.md describes.
#pragma once

#include <map>
#include <utility>

#include "smsp/argument.hpp"
#include "smsp/load.hpp"
#include "smsp/request.hpp"

namespace smsp {

enum class Access : std::uint8_t { coalesced, broadcast, random };

struct KernelOptions {
  // A repeated loop, or a trace.
  std::optional<int> warps;
  std::optional<std::uint64_t> iterations;
  std::optional<std::string> loop;

  // A launch, when `block` is given.
  std::vector<std::uint32_t> grid;
  std::vector<std::uint32_t> block;
  std::vector<std::uint32_t> cluster;
  std::optional<int> shared_bytes;
  std::optional<int> registers;
  std::vector<arg::Value> arguments;

  // What unknown data does, by the address of the instruction.
  std::map<std::uint64_t, std::uint64_t> trips;
  std::map<std::uint64_t, double> taken;
  std::map<std::uint64_t, Access> access;

  std::optional<std::size_t> launch;  ///< of a capture, from 0
};

struct KernelRun {
  LoadedKernel kernel;
  KernelOptions options;
};

struct Options {
  std::optional<std::string> arch;
  std::vector<std::pair<std::string, std::string>> settings;  ///< keys of the architecture, with values in YAML
  bool cold = false;
  bool every_block = false;
  bool derive_control = false;
  bool fast_forward = true;
  std::optional<std::uint64_t> max_instructions;
  int phases = 1;

  bool findings = true;
  bool listing = false;
  bool explain = false;
  std::optional<Window> timeline;

  std::vector<KernelRun> beside;  ///< other kernels that start on the same SM
};

}  // namespace smsp
