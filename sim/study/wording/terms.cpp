#include "study/wording/terms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace smsp {

std::string_view meaning_of_stall(std::string_view reason) {
  static const std::map<std::string_view, std::string_view> meanings = {
      {"selected", "issuing"},
      {"not_selected", "waiting while another warp issues"},
      {"wait", "waiting out a fixed latency"},
      {"math_pipe_throttle", "waiting for a busy math pipe"},
      {"dispatch_stall", "held up by register ports or dispatch"},
      {"short_scoreboard", "waiting for shared memory or MUFU"},
      {"long_scoreboard", "waiting for global or local memory"},
      {"mio_throttle", "waiting for room in the MIO queue"},
      {"lg_throttle", "waiting for room in the L1 queue"},
      {"tex_throttle", "waiting for room in the texture queue"},
      {"imc_miss", "waiting for a constant"},
      {"no_instruction", "waiting for instruction fetch"},
      {"branch_resolving", "waiting for the branch unit"},
      {"barrier", "waiting at a barrier, or for a wgmma"},
      {"membar", "waiting at a memory fence"},
      {"gmma", "waiting to start a wgmma"},
      {"sleeping", "asleep, or blocked on an mbarrier"},
      {"drain", "finishing stores after EXIT"},
  };
  const auto found = meanings.find(reason);
  return found == meanings.end() ? "held up for other reasons" : found->second;
}

std::string_view meaning_in(const Result& result, std::string_view reason) {
  const auto waits_for = [&](std::string_view cause) {
    return std::ranges::count(result.waits, cause, &WaitShare::cause) > 0;
  };
  if (reason == "long_scoreboard" && waits_for("mbarrier")) return "waiting for an mbarrier or global memory";
  if (reason == "barrier" && !result.waits.empty() && !waits_for("wgmma")) return "waiting at a barrier";
  return meaning_of_stall(reason);
}

std::string_view limit_behind_stall(std::string_view reason) {
  static const std::map<std::string_view, std::string_view> limits = {
      {"wait", "dependencies"},
      {"math_pipe_throttle", "math pipes"},
      {"dispatch_stall", "register ports"},
      {"short_scoreboard", "shared memory or MUFU"},
      {"long_scoreboard", "memory latency"},
      {"mio_throttle", "the MIO queue"},
      {"lg_throttle", "the L1 queue"},
      {"tex_throttle", "the texture queue"},
      {"imc_miss", "constant misses"},
      {"no_instruction", "instruction fetch"},
      {"branch_resolving", "branches"},
      {"barrier", "barriers or wgmma"},
      {"membar", "fences"},
      {"gmma", "wgmma"},
  };
  const auto found = limits.find(reason);
  return found == limits.end() ? reason : found->second;
}

std::string_view finding_in_words(std::string_view kind) {
  static const std::map<std::string_view, std::string_view> words = {
      {"uncoalesced_access", "uncoalesced accesses"},
      {"bank_conflicts", "bank conflicts"},
      {"register_spills", "register spills"},
      {"divergence", "divergence"},
      {"serialized_wgmma", "serialised wgmma"},
      {"accidental_fp64", "FP64 arithmetic on floats"},
      {"repeated_reads", "repeated reads from device memory"},
      {"contended_atomics", "contended atomics"},
      {"idle_sms", "idle SMs"},
      {"tail", "SMs that end early"},
      {"low_occupancy", "low occupancy"},
      {"num_warps", "the choice of num_warps"},
      {"num_stages", "the choice of num_stages"},
      {"block_size", "the choice of a block size"},
      {"unknown_alignment", "accesses that are no vectors"},
  };
  return words.at(kind);
}

std::string resource_in_words(std::string_view resource) {
  static const std::map<std::string_view, std::string_view> phrases = {
      {"issue", "the issue rate"},
      {"dependencies", "dependencies between instructions"},
      {"register_ports", "the register ports"},
      {"instruction_cache", "the instruction cache"},
      {"shared_bank_conflicts", "shared-memory bank conflicts"},
      {"link_to_device", "the link from the host"},
      {"link_to_host", "the link to the host"},
      {"dispatcher", "starts of blocks"},
      {"other_blocks", "waits between blocks"},
      {"l1", "L1"},
      {"l2", "L2"},
  };
  if (const auto found = phrases.find(resource); found != phrases.end()) return std::string(found->second);
  if (resource.starts_with("pipe.")) return fmt::format("the {} pipe", resource.substr(resource.find('.') + 1));
  std::string words(resource);
  std::replace(words.begin(), words.end(), '_', ' ');
  return words;
}

}  // namespace smsp
