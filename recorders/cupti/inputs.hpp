// Finds what a launch may read, and starts the copies of the data that may decide its time.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>

#include "common/journal.hpp"
#include "cupti/buffers.hpp"
#include "cupti/contents.hpp"
#include "cupti/flights.hpp"
#include "cupti/graphs.hpp"
#include "cupti/modules.hpp"
#include "program/record/content_shares.hpp"

namespace smsp::record {

/// A launch that is about to be queued, and where its copies go.
struct Departure {
  KernelCall& call;
  CUstream stream;
  const std::set<std::uint64_t>& written;  ///< what lies at these addresses is not known
  Flight& flight;
};

class Inputs {
 public:
  Inputs(const Driver& driver, Journal& journal, Modules& modules)
      : driver_(driver), journal_(journal), modules_(modules), staging_(driver) {}

  /// Lists the call's buffers, and gives the flight their contents.
  void add_all(const Departure& departure);
  /// For a library call, of which no data is kept.
  void add_arrays(const Departure& departure);

 private:
  /// Asks smsp about a launch, once for each `case_of_kernel`. The first question about a kernel has it disassembled.
  template <class Answer>
  Answer ask(const char* question, const KernelCall& call, const std::string& case_of_kernel,
             std::map<std::string, Answer>& answers);
  /// A pool goes on far beyond the tensor that a pointer leads to, and copying it all would use up the limit.
  void shorten(const KernelCall& call, std::vector<FoundBuffer>& buffers);
  bool has_room(const ContentShares::Wish& wish);
  void copy_buffers(const Departure& departure, const std::vector<FoundBuffer>& buffers);
  void copy_constants(const Departure& departure);
  void find_variables(const Departure& departure, const Steering& steering);
  /// Those that lead to an allocation. There are none if the copies do not arrive soon.
  std::set<std::uint64_t> pointers_in_contents(const Departure& departure);

  const Driver& driver_;
  Journal& journal_;
  Modules& modules_;
  Staging staging_;
  std::mutex mutex_;
  std::map<std::string, Steering> steering_;
  std::map<std::string, Extents> extents_;
  ContentShares shares_;
};

/// That of the call's kernel, with its module. Null if CUPTI has not shown it.
std::shared_ptr<LoadedCubin> cubin_of(const Driver& driver, Modules& modules, const KernelCall& call, CUmodule& module);

}  // namespace smsp::record
