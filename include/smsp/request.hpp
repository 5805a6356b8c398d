// What to simulate. Each field is an option of `smsp simulate`; docs/command-line.md describes them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "smsp/argument.hpp"

namespace smsp {

struct Sources;

/// One FILE and its kernel options.
struct KernelRequest {
  std::string file;
  std::optional<std::string> text;  ///< the SASS itself; `file` then only names it in messages
  std::optional<std::string> form;
  std::optional<std::string> kernel;

  // A repeated loop, or a trace.
  std::optional<int> warps;
  std::optional<std::uint64_t> iterations;
  std::optional<std::string> loop;

  // A launch, when `block` is given.
  std::vector<std::uint32_t> grid;
  std::vector<std::uint32_t> block;
  std::optional<int> shared_bytes;
  std::optional<int> registers;
  std::vector<std::string> arguments;  ///< "ptr", "i32=4096"
  std::vector<std::string> trips;      ///< "0x150=100"
  std::vector<std::string> taken;      ///< "0x2a0=0.25"
  std::vector<std::string> access;     ///< "0x90=random"

  std::vector<std::string> nvcc_options;  ///< for CUDA source, a word each: "-Iinclude", "-DTILE=64", "--use_fast_math"

  std::vector<std::uint32_t> cluster;     ///< of a launch
  std::optional<std::size_t> launch;      ///< of a capture, from 0
  std::vector<arg::Value> values;         ///< typed arguments, after those in `arguments`
  std::shared_ptr<const Sources> loaded;  ///< what smsp::load has read; `file` then only names it in messages
};

/// The cycles that a timeline covers.
struct Window {
  std::optional<std::int64_t> begin;  ///< default: 0, or for a launch a cycle past its start-up
  std::int64_t cycles = 0;
};

struct Request {
  std::vector<KernelRequest> kernels;  ///< they start together
  std::optional<std::string> arch;
  std::vector<std::string> settings;  ///< "pipes.alu.lanes=32"
  bool derive_control = false;
  bool fast_forward = true;
  std::optional<std::uint64_t> max_instructions;
  int phases = 1;

  bool listing = false;
  bool explain = false;
  std::optional<Window> timeline;

  bool cold = false;         ///< start each launch with an empty L2
  bool every_block = false;  ///< simulate all blocks of a launch, with no sampling
  bool findings = true;      ///< look for a launch's findings, which takes more runs
  bool overview = false;     ///< record the overview of a launch that the web page draws
};

}  // namespace smsp
