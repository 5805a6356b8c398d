// By what an operation is known again, in this run or another.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

namespace smsp::record {

struct Identity {
  std::string hash;                     ///< of all that the operation is, and of the GPU
  std::string kind;                     ///< likewise, but for where its arrays lie. The layers of a model share it
  std::vector<std::uint64_t> pointers;  ///< to those arrays
};

/// `work` has the keys of a journal's entry.
Identity identity_of(const nlohmann::json& work, const std::string& arch_hash);

}  // namespace smsp::record
