// From a query to kernels that the model can run. Everything here throws InputError.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "arch/arch.hpp"
#include "program/device/reach.hpp"
#include "study/options/query.hpp"
#include "study/scenario/sources.hpp"
#include "timing/chip/grid.hpp"
#include "timing/sm/run.hpp"

namespace smsp {

class ProfiledLaunchModel;

/// One kernel of a scenario, with how it is to run: as a repeated loop, a trace or a launch.
struct Subject {
  Kernel kernel;
  std::string name;
  std::string code;         ///< which part of the input it is: "the loop at 0x150-0x510"
  bool open_ended = false;  ///< a loop for which nobody gave the iterations

  // Of a loop.
  bool runs_on_every_sm = false;      ///< so it gets only its share of L2 and device memory
  std::vector<std::string> unjudged;  ///< the resources whose use depends on addresses that are unknown
  std::optional<ProfiledRun> profiled;
  std::shared_ptr<const ProfiledLaunchModel> whole_launch;  ///< of that profile; it gives the time

  // Of a launch.
  std::shared_ptr<const grid::Grid> grid;
  grid::Conditions conditions;
  std::shared_ptr<const device::Reach> reach;  ///< of its kernel's pointers, if that has been worked out already
  std::optional<double> measured_microseconds;
  bool is_traced = true;  ///< its time is a profiler's, and not what the program's own clocks show
};

/// Everything that one run of the model needs: the GPU, and the kernels that start on it together.
struct Scenario {
  Arch arch;
  std::vector<Subject> subjects;
  RunOptions options;
  std::vector<std::string> assumptions;
  std::vector<std::string> early_reads;  ///< those that the control codes allow, for the verdict to warn of
};

/// Called after each item of a long study, by one thread at a time.
using Progress = std::function<void(std::size_t done, std::size_t total)>;

/// Returns the kernel's demangled name, or the file's name if the kernel has none.
std::string display_name(const Program& program);

/// The architecture, the options and the assumptions that hold whatever runs.
Scenario scenario_with_no_kernel(const Sources& sources, const Query& query);

/// Every instruction of the result has a control code, and every loop its iterations.
Scenario make_scenario(const Sources& sources, const Query& query);

/// Whether the input brings control codes, and a compiler would choose others under the query's settings.
bool settings_change_control(const Sources& sources, const Query& query);

/// Adds an assumption once. With several kernels it names the one that it is about.
void assume(std::vector<std::string>& assumptions, const Scenario& scenario, std::size_t kernel,
            const std::string& text);

}  // namespace smsp
