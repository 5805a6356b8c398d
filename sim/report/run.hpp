// The summary of a program that ran with no GPU.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "report/document.hpp"
#include "study/running/summary.hpp"

namespace smsp {

/// Where the launches can be looked at afterwards.
struct KeptCapture {
  std::string folder;              ///< as a shell takes it; empty if there is none
  std::vector<std::uint64_t> ids;  ///< of its launches
};

Document report_of(const RunSummary& summary, const std::string& arch, const KeptCapture& capture);

}  // namespace smsp
