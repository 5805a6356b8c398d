// By what an operation is known again, in this run or another.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "program/record/read_parameters.hpp"
#include "program/record/work.hpp"

namespace smsp::record {

struct Identity {
  std::string hash;                     ///< of all that the operation's time depends on, and of the GPU
  std::string kind;                     ///< as `hash`, but for where its arrays lie. The layers of a model share it
  std::string outline;                  ///< as `kind`, but for the content of its buffers
  std::vector<std::uint64_t> pointers;  ///< to the operation's own arrays
};

class Identities {
 public:
  Identities(const Arch& arch, std::string arch_hash) : arch_(arch), arch_hash_(std::move(arch_hash)) {}

  Identity of(const Work& work);

 private:
  /// What is known of one kernel's launches.
  struct Launches {
    std::deque<ParameterBits> latest_reads;
    Content last_parameters;              ///< of the last new kind
    std::map<std::size_t, int> refusals;  ///< by offset: how often a word has turned out to matter
  };

  Identity of_launch(const KernelWork& work);
  void drop_counters(const KernelWork& work, Launches& known, ParameterBits& read) const;
  Identity with_parameters(const KernelWork& work, const ParameterBits& read);
  std::string hash_of_content(const Content& content);

  const Arch& arch_;
  std::string arch_hash_;
  std::set<std::string> kinds_;
  std::map<const device::Kernel*, Launches> launches_;
  std::map<Content, std::string> hashes_;
};

}  // namespace smsp::record
