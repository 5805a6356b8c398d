#include "study/wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace smsp {

std::string grouped(std::uint64_t number) {
  return number < 1000 ? std::to_string(number) : fmt::format("{},{:03}", grouped(number / 1000), number % 1000);
}

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

std::string decimal(double number) {
  if (number >= 1000) return grouped(std::llround(number));
  auto text = fmt::format("{:.{}f}", number, number < 10 ? 2 : 1);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string factor(double number) { return fmt::format("{:.{}f}", number, std::abs(number - 1) < 0.05 ? 3 : 2); }

std::string percent(double share, int decimals) { return fmt::format("{:.{}f}%", 100 * share, decimals); }

std::string listed(const std::vector<std::string>& items) {
  if (items.size() < 2) return joined(items, "");
  return joined({items.begin(), items.end() - 1}, ", ") + " and " + items.back();
}

std::string joined(const std::vector<std::string>& items, std::string_view separator) {
  std::string text;
  for (const auto& item : items) {
    if (&item != items.data()) text += separator;
    text += item;
  }
  return text;
}

void append_new(std::vector<std::string>& list, const std::vector<std::string>& more) {
  for (const auto& item : more) {
    if (std::find(list.begin(), list.end(), item) == list.end()) list.push_back(item);
  }
}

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

std::string resource_in_words(std::string_view resource) {
  static const std::map<std::string_view, std::string_view> phrases = {
      {"issue", "the issue rate"},
      {"dependencies", "dependencies between instructions"},
      {"register_ports", "the register ports"},
      {"instruction_cache", "the instruction cache"},
      {"shared_bank_conflicts", "shared-memory bank conflicts"},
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
