#include "study/running/stored_duration.hpp"

#include <cstring>
#include <nlohmann/json.hpp>
#include <span>
#include <type_traits>
#include <vector>

#include "program/record/cache.hpp"

namespace smsp {
namespace {

/// Only the build that wrote an entry reads it, so plain structs go as their bytes.
template <class Value>
nlohmann::json as_binary(const std::vector<Value>& values) {
  static_assert(std::is_trivially_copyable_v<Value>);
  const auto* const first = reinterpret_cast<const std::uint8_t*>(values.data());
  return nlohmann::json::binary({first, first + values.size() * sizeof(Value)});
}

template <class Value>
std::vector<Value> from_binary(const nlohmann::json& stored) {
  const std::vector<std::uint8_t>& bytes = stored.get_binary();
  std::vector<Value> values(bytes.size() / sizeof(Value));
  if (!values.empty()) std::memcpy(values.data(), bytes.data(), bytes.size());
  return values;
}

nlohmann::json json_of(const grid::Workload& workload) {
  // This fails to compile once a workload has another member.
  const auto& [runs, marks, clusters, size, at_once, setup, interval, handover, has_waits, retry, microseconds] =
      workload;
  return {as_binary(runs), as_binary(marks), clusters, size,      at_once,
          setup,           interval,         handover, has_waits, as_binary(std::vector{retry}),
          microseconds};
}

grid::Workload workload_in(const nlohmann::json& stored) {
  auto next = stored.begin();
  return {from_binary<grid::LikeClusters>(*next++),
          from_binary<grid::Mark>(*next++),
          *next++,
          *next++,
          *next++,
          *next++,
          *next++,
          *next++,
          *next++,
          from_binary<grid::RetryCost>(*next++).front(),
          *next};
}

}  // namespace

std::optional<Duration> stored_duration(const std::string& key) {
  const std::optional<std::string> bytes = record::time_cache().find({key});
  if (!bytes) return std::nullopt;
  const nlohmann::json stored = nlohmann::json::from_cbor(*bytes);
  Duration duration{.load = std::make_shared<const grid::Workload>(workload_in(stored.at("load"))),
                    .limit = stored.at("limit")};
  if (stored.contains("guess")) duration.first_guess = stored["guess"].get<std::string>();
  return duration;
}

void store_duration(const std::string& key, const Duration& duration) {
  if (!duration.load) return;
  nlohmann::json stored = {{"load", json_of(*duration.load)}, {"limit", duration.limit}};
  if (duration.first_guess) stored["guess"] = *duration.first_guess;
  std::string bytes;
  nlohmann::json::to_cbor(stored, bytes);
  record::time_cache().keep({key}, bytes);
}

std::optional<std::vector<Finding>> stored_findings(const std::string& key) {
  const std::optional<std::string> bytes = record::time_cache().find({"findings", key});
  if (!bytes) return std::nullopt;
  std::vector<Finding> findings;
  for (const nlohmann::json& each : nlohmann::json::from_cbor(*bytes)) {
    findings.push_back(
        {.kind = each.at("kind"), .source = each.at("source"), .cure = each.at("cure"), .speedup = each.at("speedup")});
  }
  return findings;
}

void store_findings(const std::string& key, const std::vector<Finding>& findings) {
  nlohmann::json stored = nlohmann::json::array();
  for (const Finding& each : findings) {
    stored.push_back({{"kind", each.kind}, {"source", each.source}, {"cure", each.cure}, {"speedup", each.speedup}});
  }
  std::string bytes;
  nlohmann::json::to_cbor(stored, bytes);
  record::time_cache().keep({"findings", key}, bytes);
}

}  // namespace smsp
