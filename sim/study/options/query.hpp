// What to simulate, as typed values. Every study takes this. Text is parsed once on the way here, in request.cpp, and
// the library's typed options come through typed_query.cpp.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "arch/load.hpp"
#include "sass/isa/launch.hpp"
#include "smsp/argument.hpp"
#include "smsp/request.hpp"

namespace smsp {

/// One input and how it is to run.
struct KernelQuery {
  // What to read.
  std::string file;
  std::optional<std::string> text;        ///< the SASS itself; `file` then only names it in messages
  std::shared_ptr<const Sources> loaded;  ///< what smsp::load has read; `file` then only names it in messages
  std::optional<std::string> form;
  std::optional<std::string> kernel;
  std::vector<std::string> nvcc_options;
  std::optional<std::size_t> launch;  ///< of a capture

  // A repeated loop, or a trace.
  std::optional<int> warps;
  std::optional<std::uint64_t> iterations;
  std::optional<std::string> loop;

  // A launch, when `block` is given.
  std::optional<Dim3> grid;
  std::optional<Dim3> block;
  std::optional<Dim3> cluster;
  std::optional<int> shared_bytes;
  std::optional<int> registers;
  std::vector<Argument> arguments;  ///< those that state their own size
  std::vector<arg::Value> values;   ///< those that follow, and take theirs from the kernel's parameters
  DataBehaviour data;               ///< of a capture's chosen launch, too

  [[nodiscard]] bool describes_launch() const {
    return grid || block || cluster || shared_bytes || registers || !arguments.empty() || !values.empty();
  }
  [[nodiscard]] bool describes_data() const {
    return !data.trips.empty() || !data.share_taken.empty() || !data.access.empty();
  }
};

/// Its fields mean what those of a Request do.
struct Query {
  std::vector<KernelQuery> kernels;
  std::optional<std::string> arch;
  std::vector<Setting> settings;
  bool derive_control = false;
  bool fast_forward = true;
  std::optional<std::uint64_t> max_instructions;
  int phases = 1;

  bool listing = false;
  bool explain = false;
  std::optional<Window> timeline;

  bool cold = false;
  bool every_block = false;
  bool findings = true;
  bool overview = false;

  /// "pipes.alu.lanes=32", as a result repeats them.
  [[nodiscard]] std::vector<std::string> settings_as_text() const {
    std::vector<std::string> texts;
    texts.reserve(settings.size());
    for (const Setting& setting : settings) texts.push_back(setting.key + '=' + setting.value);
    return texts;
  }
};

/// One value of a sweep, with the name that its points show.
template <class Value>
struct Labelled {
  std::string label;
  Value value;
};

/// Each list that is not empty takes the place of the query's own value. Only the warps can be another kernel's than
/// the first.
struct SweepLists {
  struct Values {
    std::string key;
    std::vector<std::string> values;  ///< in YAML
  };

  std::vector<Values> settings;
  std::vector<std::string> kernels;
  bool each_kernel = false;  ///< of the file, or all that answer to the query's `kernel`
  std::map<std::size_t, std::vector<Labelled<Argument>>> arguments;  ///< by position
  std::vector<Labelled<Dim3>> grids;
  std::vector<Labelled<Dim3>> blocks;
  std::vector<std::uint32_t> threads;  ///< if given, each point's grid is the least that has so many
  std::vector<int> warps;
  std::size_t file = 0;  ///< the file whose warps are swept
};

struct SweepQuery {
  Query base;  ///< it has no settings
  SweepLists lists;
};

}  // namespace smsp
