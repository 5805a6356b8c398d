#include "program/capture/order.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <unordered_map>
#include <utility>

namespace smsp {

std::vector<std::string> with_keys_of_order(std::vector<std::string> keys) {
  keys.insert(keys.end(), {"id", "stream", "waits", "graph", "host_microseconds", "host_waits",
                           "microseconds_since_host_waits", "host_undisturbed"});
  return keys;
}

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
  const auto read_ids = [&](const char* key, std::vector<std::uint64_t>& ids) {
    for (const Field& wait : field.items_of(key)) {
      ids.push_back(wait.count(0, kLast));
      if (written.id && ids.back() >= *written.id)
        wait.refuse(fmt::format("an entry can wait only for lower ids than its own, which is {}", *written.id));
    }
  };
  read_ids("waits", written.waits);
  read_ids("host_waits", written.host_waits);
  if (const auto time = field.find("host_microseconds")) written.entry.host_microseconds = time->microseconds();
  if (const auto time = field.find("microseconds_since_host_waits"))
    written.entry.microseconds_since_host_waits = time->microseconds();
  if (const auto flag = field.find("host_undisturbed")) written.entry.is_host_undisturbed = flag->flag();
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
    const auto places_of = [&](const std::vector<std::uint64_t>& ids) {
      std::vector<std::size_t> places;
      for (const std::uint64_t id : ids) {
        if (const auto earlier = by_id.find(id); earlier != by_id.end()) places.push_back(earlier->second);
      }
      return places;
    };
    entry.after = places_of(written.waits);
    entry.host_waits = places_of(written.host_waits);
    if (written.id) by_id[*written.id] = place;
    if (entry.is_in_graph) continue;
    const auto [last, is_first] = last_of_stream.try_emplace({written.device, entry.stream}, place);
    if (!is_first) entry.after.push_back(std::exchange(last->second, place));
  }
  return entries;
}

}  // namespace smsp
