#include "program/capture/order.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <unordered_map>
#include <utility>

namespace smsp {

void EntryOrder::add(const Field& field, Entry::Kind kind, std::size_t index, std::size_t device) {
  constexpr std::uint64_t kLast = std::numeric_limits<std::uint64_t>::max();
  // Launches keep the order of their list, and anything else without an id comes after them.
  const bool is_launch = kind == Entry::Kind::launch;
  const std::uint64_t least = is_launch && !written_.empty() ? written_.back().rank : 0;
  Written& written = written_.emplace_back(Written{{kind, index}, is_launch ? least : kLast, {}, device});
  if (const auto id = field.find("id")) {
    written.id = id->count(0, kLast);
    written.rank = std::max(least, *written.id);
  }
  if (const auto stream = field.find("stream")) written.entry.stream = stream->count(0, kLast);
  if (const auto graph = field.find("graph")) written.entry.is_in_graph = graph->flag();
  if (const auto programmatic = field.find("programmatic"); programmatic && is_launch)
    written.entry.is_programmatic = programmatic->flag();
  for (const Field& wait : field.items_of("waits")) {
    written.waits.push_back(wait.count(0, kLast));
    if (written.id && written.waits.back() >= *written.id)
      wait.refuse(fmt::format("an entry can wait only for lower ids than its own, which is {}", *written.id));
  }
}

std::vector<Entry> EntryOrder::entries() const {
  std::vector<Written> sorted = written_;
  std::ranges::stable_sort(sorted, {}, &Written::rank);
  std::vector<Entry> entries;
  std::unordered_map<std::uint64_t, std::size_t> by_id;
  std::map<std::pair<std::size_t, std::uint64_t>, std::size_t> last_of_stream;
  for (Written& written : sorted) {
    const std::size_t place = entries.size();
    Entry& entry = entries.emplace_back(std::move(written.entry));
    for (const std::uint64_t id : written.waits) {
      if (const auto earlier = by_id.find(id); earlier != by_id.end()) entry.after.push_back(earlier->second);
    }
    if (written.id) by_id[*written.id] = place;
    if (entry.is_in_graph) continue;
    const auto [last, is_first] = last_of_stream.try_emplace({written.device, entry.stream}, place);
    if (!is_first) entry.after.push_back(std::exchange(last->second, place));
  }
  return entries;
}

}  // namespace smsp
