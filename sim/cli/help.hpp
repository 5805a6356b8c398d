// The words of --help that are not about one option.
#pragma once

#include <array>
#include <string_view>

#include "cli/command.hpp"

namespace smsp {

inline constexpr std::string_view kOverview =
    R"(smsp says how long a CUDA kernel takes on an NVIDIA GPU, and why. It reads SASS and needs no GPU.

Usage:
  smsp run -- COMMAND                run a CUDA program with no GPU, and predict its times
  smsp simulate FILE [OPTIONS]       the time and the stall reasons of a loop, a launch or a capture
  smsp sweep FILE [OPTIONS]          the same over launches, kernels, warps or architecture values
  smsp compare FILE FILE [OPTIONS]   two kernels, launches, captures or GPUs, side by side
  smsp capture -o DIR -- COMMAND     record a CUDA program's launches on a GPU
  smsp validate [DIR]                the model against measurements of a real H100
  smsp gpus                          the GPUs that --arch takes
  smsp COMMAND --help                a command's options
  smsp --version

FILE is a SASS listing in any common form, a .trace, a capture, or - for standard input. With the
CUDA Toolkit on the PATH it may also be a .cu, .ptx or .cubin file, an object file or an executable.

Examples:
  smsp simulate kernel.sass --warps 4 --explain
  smsp simulate kernel.cu --grid 264 --block 256 --arg ptr --arg i32=4096 --listing
  smsp sweep kernel.sass --warps 1..16 --svg warps.svg

Exit status: 0 done, 1 validate missed a threshold, 2 bad input or usage, 3 a fault in smsp,
4 compare found a slowdown past --max-slowdown.)";

struct VerbHelp {
  Command::Verb verb;
  std::string_view name;
  std::string_view usage;
  std::string_view examples;
};

inline constexpr std::array kVerbs = {
    VerbHelp{Command::Verb::simulate, "simulate",
             R"(Usage: smsp simulate FILE [KERNEL OPTIONS] [--with FILE [KERNEL OPTIONS]]... [OPTIONS]

Repeats FILE's main loop in steady state or, with --block, runs its launch on the whole GPU.
A .trace runs as it says, and a capture runs all its launches. Kernels after --with share an SM
with the first.
)",
             R"(Examples:
  smsp simulate kernel.sass --warps 4 --explain
  smsp simulate kernel.cu --grid 264 --block 256 --arg ptr --arg i32=4096 --html report.html
  smsp simulate benchmark.cu --run
  smsp simulate a.sass --warps 2 --with b.sass --warps 1
  cuobjdump -sass app | smsp simulate - --kernel gemm --listing
)"},
    VerbHelp{Command::Verb::sweep, "sweep",
             R"(Usage: smsp sweep FILE [KERNEL OPTIONS] [--with FILE [KERNEL OPTIONS]]... [OPTIONS]

Simulates every combination of the lists, on all cores, and ranks the results. --warps, --set and
--arg take lists such as 1,2,4 or 1..16. --block, --grid and --kernel take them as 128/256/512.
)",
             R"(Examples:
  smsp sweep kernel.sass --warps 1..16 --csv warps.csv --svg warps.svg
  smsp sweep kernel.sass --warps 1,2,4,8 --set scheduler.issue_width=1,2
  smsp sweep kernel.cu --block 64/128/256/512 --threads 1048576 --arg ptr --arg i32=1048576
  smsp sweep kernels.cu --each-kernel --grid 264 --block 256 --arg ptr
)"},
    VerbHelp{Command::Verb::compare, "compare",
             R"(Usage: smsp compare FILE [KERNEL OPTIONS] [FILE [KERNEL OPTIONS]] [OPTIONS]

Simulates two kernels, launches or captures and shows what changed. An option given once holds for
both. Give it after each FILE, or twice, for each side to have its own. --each-kernel takes two
whole builds, and simulates the kernels whose code has changed.
)",
             R"(Examples:
  smsp compare old.sass new.sass --warps 4
  smsp compare old.cubin new.cubin --block 256 --arg ptr --arg i32=4096 --json
  smsp compare old.cu --grid 64 --block 128 new.cu --grid 32 --block 256 --arg ptr
  smsp compare old/capture.json new/capture.json --max-slowdown 3
  smsp compare old/libops.so new/libops.so --each-kernel --max-slowdown 5 --markdown comment.md
  smsp compare kernel.cu --arch a100 --arch h100 --grid 4096 --block 256 --arg ptr
)"},
    VerbHelp{Command::Verb::run, "run",
             R"(Usage: smsp run [OPTIONS] -- COMMAND...

Runs a CUDA program that was built with -cudart shared. Its kernels compute on the CPU, and its
clocks and events show the times that the GPU would give. Its output and exit status pass through,
and a summary by kernel goes to standard error. -o keeps a capture of all its launches.
)",
             R"(Examples:
  smsp run -- ./bench 4096
  smsp run --arch h200 -o bench -- ./bench
)"},
    VerbHelp{Command::Verb::capture, "capture",
             R"(Usage: smsp capture -o DIR [OPTIONS] -- COMMAND...

Runs a CUDA program and records its kernel launches in DIR, for smsp simulate DIR. The capture
holds the kernels' code, their parameters and the data that decides a time. The program's output
and exit status pass through. The licences of cuBLAS, cuDNN and NVIDIA's other closed libraries
forbid disassembling them, so give --no-library-code for a program that uses one.
)",
             R"(Examples:
  smsp capture -o step --no-library-code -- python train.py
  smsp capture -o gemms --kernel gemm --skip 100 --count 20 -- ./app
)"},
    VerbHelp{Command::Verb::validate, "validate",
             R"(Usage: smsp validate [DIR] [OPTIONS]

Simulates every case measured in DIR (default: validation) and prints the error by group.
Exits with status 1 when a group is past its threshold.
)",
             R"(Examples:
  smsp validate --svg accuracy.svg
)"},
    VerbHelp{Command::Verb::gpus, "gpus",
             R"(Usage: smsp gpus [OPTIONS]

Lists the GPUs that --arch takes, and how far each can be trusted.
)",
             R"(Examples:
  smsp gpus --json
)"},
};

}  // namespace smsp
