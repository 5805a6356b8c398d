#include "cupti/flights.hpp"

#include <algorithm>

namespace smsp::record {

std::vector<std::pair<Flight, std::uint64_t>> FlightsOfCall::take(End end) {
  std::vector<std::pair<Flight, std::uint64_t>> landed;
  const auto land = [&](std::list<Flight>::iterator flight, std::uint64_t nanoseconds) {
    landed.emplace_back(std::move(*flight), nanoseconds);
    flights.erase(flight);
  };
  const auto first_like = [&](const End& one) {
    return std::ranges::find_if(
        flights, [&](const Flight& flight) { return flight.kernel == one.kernel && flight.grid == one.grid; });
  };
  const auto own =
      std::ranges::find_if(flights, [&](const Flight& flight) { return end.lineage.contains(flight.node_id); });
  if (own != flights.end()) {
    land(own, end.nanoseconds);
  } else if (first_like(end) != flights.end()) {
    unmatched.emplace(end.node_id, std::move(end));
  }
  if (unmatched.size() < flights.size()) return landed;

  // The driver gives the nodes of child graphs new ids, which CUPTI ties to no other. They rise as the old ones do.
  flights.sort([](const Flight& first, const Flight& second) { return first.node_id < second.node_id; });
  for (const auto& [node_id, each] : std::exchange(unmatched, {})) {
    if (const auto flight = first_like(each); flight != flights.end()) land(flight, each.nanoseconds);
  }
  return landed;
}

}  // namespace smsp::record
