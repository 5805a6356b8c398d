#include "report/json.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace smsp {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kSchema = 1;

// Declared ahead, since they nest.
Json json_of(const Stalls& stalls);
Json json_of(const Range& range);
Json json_of(const Residency& occupancy);
Json json_of(const ControlCode& control);
Json json_of(const InstructionResult& instruction);
Json json_of(const SourceLineResult& line);
Json json_of(const LowerBound& bound);
Json json_of(const ChainLink& link);
Json json_of(const KernelResult& kernel);
Json json_of(const Limit& limit);
Json json_of(const Interference& interference);
Json json_of(const Span& span);
Json json_of(const WarpTrack& warp);
Json json_of(const SubPartitionTracks& tracks);
Json json_of(const Timeline& timeline);
Json json_of(const Change& change);
Json json_of(const Curve& curve);
Json json_of(const Guess& guess);
Json json_of(const GpuResult& gpu);
Json json_of(const Throughput& throughput);
Json json_of(const Arithmetic& arithmetic);
Json json_of(const MemoryTraffic& traffic);
Json json_of(const GlobalAccess& access);
Json json_of(const WaitShare& wait);
Json json_of(const Finding& finding);
Json json_of(const LimitPair& pair);
Json json_of(const UnfinishedWhatIf& what_if);
Json json_of(const Gate& gate);
Json json_of(const KernelFigures& figures);
Json json_of(const KernelChange& kernel);
Json json_of(const LibraryCall& call);
Json json_of(const CaptureResult::Device& device);
Json json_of(const CaptureResult::Kernel& kernel);

template <class Value>
requires std::is_arithmetic_v<Value> || std::is_convertible_v<Value, std::string_view> Json
json_of(const Value& value) {
  return value;
}

template <class Item>
Json json_of(const std::vector<Item>& items) {
  Json array = Json::array();
  for (const Item& item : items) array.push_back(json_of(item));
  return array;
}

/// Builds an object, key by key.
class JsonObject {
 public:
  template <class Value>
  JsonObject& put(const char* key, const Value& value) {
    return nest(key, json_of(value));
  }

  /// Leaves the key out when there is no value.
  template <class Value>
  JsonObject& put(const char* key, const std::optional<Value>& value) {
    return value ? put(key, *value) : *this;
  }

  template <class Container>
  JsonObject& put_unless_empty(const char* key, const Container& value) {
    return value.empty() ? *this : put(key, value);
  }

  JsonObject& nest(const char* key, Json value) {
    object_[key] = std::move(value);
    return *this;
  }

  Json done() { return std::move(object_); }

 private:
  Json object_ = Json::object();
};

Json json_of(const Stalls& stalls) {
  JsonObject object;
  for (const auto& stall : stalls) object.put(std::string(stall.reason).c_str(), stall.cycles);
  return object.done();
}

/// An infinite end comes out as null.
Json json_of(const Range& range) { return json_of(std::vector{range.lowest, range.highest}); }

Json json_of(const Residency& occupancy) {
  return JsonObject()
      .put("blocks", occupancy.blocks)
      .put("blocks_at_once", occupancy.blocks_at_once)
      .put("warps_at_once", occupancy.warps_at_once)
      .put("limiter", occupancy.limiter)
      .put("registers", occupancy.registers)
      .put("shared_bytes", occupancy.shared_bytes)
      .done();
}

Json json_of(const ControlCode& control) {
  return JsonObject()
      .put("stall", control.stall)
      .put("yield", control.yield)
      .put("dual", control.dual)
      .put("write_counter", control.write_counter)
      .put("read_counter", control.read_counter)
      .put("waits", control.waits)
      .done();
}

Json json_of(const InstructionResult& instruction) {
  return JsonObject()
      .put("address", instruction.address)
      .put("opcode", instruction.opcode)
      .put("text", instruction.text)
      .put_unless_empty("source", instruction.source)
      .put("control", instruction.control)
      .put_unless_empty("pipe", instruction.pipe)
      .put("executions", instruction.executions)
      .put("stalls", instruction.stalls)
      .put_unless_empty("measured_samples", instruction.measured_samples)
      .put("producer", instruction.producer)
      .put_unless_empty("unit", instruction.unit)
      .put("bank_conflict_cycles", instruction.bank_conflict_cycles)
      .put("reuse_hits", instruction.reuse_hits)
      .put("shared_wavefronts", instruction.shared_wavefronts)
      .put("ideal_shared_wavefronts", instruction.ideal_shared_wavefronts)
      .put("sectors", instruction.sectors)
      .put("ideal_sectors", instruction.ideal_sectors)
      .done();
}

Json json_of(const SourceLineResult& line) {
  return JsonObject()
      .put("source", line.source)
      .put_unless_empty("text", line.text)
      .put("executions", line.executions)
      .put("stalls", line.stalls)
      .done();
}

Json json_of(const LowerBound& bound) {
  return JsonObject().put("resource", bound.resource).put("cycles", bound.cycles).done();
}

Json json_of(const ChainLink& link) {
  return JsonObject().put("address", link.address).put("text", link.text).put("latency", link.latency).done();
}

Json json_of(const KernelResult& kernel) {
  return JsonObject()
      .put("name", kernel.name)
      .put("description", kernel.description)
      .put("cycles", kernel.cycles)
      .put("instructions", kernel.instructions)
      .put("ipc", kernel.ipc)
      .put("iterations", kernel.iterations)
      .put("cycles_per_iteration", kernel.cycles_per_iteration)
      .put("occupancy", kernel.occupancy)
      .put("ipc_alone", kernel.ipc_alone)
      .put("relative_speed", kernel.relative_speed)
      .put("relative_speed_range", kernel.relative_speed_range)
      .put("microseconds_alone", kernel.microseconds_alone)
      .put("microseconds_together", kernel.microseconds_together)
      .put_unless_empty("measured_samples", kernel.measured_samples)
      .put_unless_empty("bounded_loop", kernel.bounded_loop)
      .put_unless_empty("bounds", kernel.bounds)
      .put_unless_empty("critical_cycle", kernel.critical_cycle)
      .put_unless_empty("source_lines", kernel.source_lines)
      .put_unless_empty("listing", kernel.listing)
      .done();
}

Json json_of(const Limit& limit) {
  return JsonObject().put("resource", limit.resource).put("speedup", limit.speedup).done();
}

Json json_of(const Interference& interference) {
  return JsonObject().put("resource", interference.resource).put("relative_speed", interference.relative_speed).done();
}

Json json_of(const Span& span) {
  JsonObject object;
  object.put("begin", span.begin).put("end", span.end).put("reason", span.reason).put("instruction", span.instruction);
  if (span.producer >= 0) object.put("producer", span.producer);
  return object.done();
}

Json json_of(const WarpTrack& warp) {
  return JsonObject()
      .put("kernel", warp.kernel)
      .put("block", warp.block)
      .put("warp", warp.warp)
      .put("spans", warp.spans)
      .done();
}

Json json_of(const SubPartitionTracks& tracks) {
  JsonObject units;
  for (const auto& unit : tracks.units) units.put(unit.name.c_str(), unit.busy);
  return JsonObject().put("index", tracks.index).put("warps", tracks.warps).nest("units", units.done()).done();
}

Json json_of(const Timeline& timeline) {
  return JsonObject()
      .put("begin", timeline.begin)
      .put("end", timeline.end)
      .put("sub_partitions", timeline.sub_partitions)
      .done();
}

Json json_of(const Change& change) {
  return JsonObject().put("name", change.name).put("before", change.before).put("after", change.after).done();
}

Json json_of(const Curve& curve) {
  return JsonObject()
      .put("name", curve.name)
      .put("first", curve.first)
      .put("size", curve.size)
      .put("flat_from", curve.flat_from)
      .put("verdict", curve.verdict)
      .done();
}

Json json_of(const Guess& guess) {
  JsonObject object;
  object.put("kind", guess.kind);
  if (guess.address) object.put("address", fmt::format("{:#x}", *guess.address));
  object.put("text", guess.text).put("parameter", guess.parameter).put("parameter_index", guess.parameter_index);
  if (guess.unbounded) object.put("unbounded", true);
  return object.done();
}

Json json_of(const GpuResult& gpu) {
  return JsonObject()
      .put("blocks", gpu.blocks)
      .put("threads_per_block", gpu.threads_per_block)
      .put("active_cycles", gpu.active_cycles)
      .put("elapsed_cycles", gpu.elapsed_cycles)
      .put("clock_mhz", gpu.clock_mhz)
      .put("sms", gpu.sms)
      .put("busy_sms", gpu.busy_sms)
      .put("waves", gpu.waves)
      .put("instructions", gpu.instructions)
      .put("tensor_instructions", gpu.tensor_instructions)
      .put("device_read_bytes", gpu.device_read_bytes)
      .put("device_write_bytes", gpu.device_write_bytes)
      .put("l2_read_bytes", gpu.l2_read_bytes)
      .put("l2_write_bytes", gpu.l2_write_bytes)
      .put("bound", gpu.bound)
      .done();
}

Json json_of(const Throughput& throughput) {
  return JsonObject().put("resource", throughput.resource).put("share", throughput.share).done();
}

Json json_of(const Arithmetic& arithmetic) {
  return JsonObject()
      .put("kind", arithmetic.kind)
      .put("operations", arithmetic.operations)
      .put("teraflops", arithmetic.teraflops)
      .put("peak_teraflops", arithmetic.peak_teraflops)
      .done();
}

Json json_of(const MemoryTraffic& traffic) {
  return JsonObject()
      .put("level", traffic.level)
      .put("bytes", traffic.bytes)
      .put("gigabytes_per_second", traffic.gigabytes_per_second)
      .put("hit_rate", traffic.hit_rate)
      .done();
}

Json json_of(const GlobalAccess& access) {
  return JsonObject()
      .put("address", fmt::format("{:#x}", access.address))
      .put("text", access.text)
      .put_unless_empty("source", access.source)
      .put("bytes", access.bytes)
      .put("sectors", access.sectors)
      .put("ideal_sectors", access.ideal_sectors)
      .put("l1_hit_rate", access.l1_hit_rate)
      .put("l2_hit_rate", access.l2_hit_rate)
      .done();
}

Json json_of(const WaitShare& wait) { return JsonObject().put("cause", wait.cause).put("share", wait.share).done(); }

Json json_of(const Finding& finding) {
  std::vector<std::string> addresses;
  addresses.reserve(finding.addresses.size());
  for (const std::uint64_t address : finding.addresses) addresses.push_back(fmt::format("{:#x}", address));
  JsonObject object;
  object.put("kind", finding.kind);
  if (!addresses.empty()) object.put("address", addresses.front());
  return object.put_unless_empty("instruction", finding.instruction)
      .put_unless_empty("source", finding.source)
      .put("text", finding.text)
      .put("cure", finding.cure)
      .put("speedup", finding.speedup)
      .put("speedup_after_others", finding.speedup_after_others)
      .put_unless_empty("addresses", addresses)
      .done();
}

Json json_of(const UnfinishedWhatIf& what_if) {
  return JsonObject().put("name", what_if.name).put("cause", what_if.cause).done();
}

Json json_of(const LimitPair& pair) {
  return JsonObject().put("resources", pair.resources).put("speedup", pair.speedup).done();
}

Json json_of(const Gate& gate) {
  return JsonObject()
      .put("max_slowdown", gate.max_slowdown)
      .put("slowdown", gate.slowdown)
      .put("noise", gate.noise)
      .put("passed", gate.passed())
      .done();
}

Json json_of(const InputError& error) {
  JsonObject fields;
  fields.put("message", error.message());
  if (!error.where().file.empty()) fields.put("file", error.where().file);
  if (error.where().line > 0) fields.put("line", error.where().line);
  return JsonObject().nest("error", fields.done()).done();
}

Json json_of(const KernelFigures& figures) {
  return JsonObject()
      .put("registers", figures.registers)
      .put("shared_bytes", figures.shared_bytes)
      .put("spills", figures.spills)
      .put("warps_at_once", figures.warps_at_once)
      .put("cycles_per_iteration", figures.cycles_per_iteration)
      .put("microseconds", figures.microseconds)
      .done();
}

Json json_of(const KernelChange& kernel) {
  JsonObject object;
  object.put("name", kernel.name).put_unless_empty("old_name", kernel.old_name).put("changed", kernel.changed);
  if (kernel.error) return object.nest("speedup", nullptr).nest("error", json_of(*kernel.error).at("error")).done();
  object.put("speedup", kernel.speedup).put("before", kernel.before).put("after", kernel.after);
  if (kernel.after && !kernel.after->microseconds) object.put("work_per_iteration", kernel.work_per_iteration);
  return object.put("gate", kernel.gate).done();
}

JsonObject object_of(const Result& result) {
  JsonObject pipes;
  for (const auto& pipe : result.pipes) {
    pipes.nest(pipe.name.c_str(),
               JsonObject().put("instructions", pipe.instructions).put("utilization", pipe.utilization).done());
  }
  JsonObject object;
  object.put("schema", kSchema)
      .put("arch", result.arch)
      .put_unless_empty("settings", result.settings)
      .put("verdict", result.verdict)
      .put("cycles", result.cycles)
      .put("cycles_range", result.cycles_range)
      .put("microseconds", result.microseconds)
      .put("microseconds_range", result.microseconds_range)
      .put("measured_microseconds", result.measured_microseconds)
      .put("gpu", result.gpu);
  if (result.gpu) {
    object.put("throughput", result.throughput)
        .put("findings", result.findings)
        .put("findings_speedup", result.findings_speedup)
        .put("arithmetic", result.arithmetic)
        .put("memory", result.memory)
        .put("accesses", result.accesses)
        .put("waits", result.waits);
  }
  object.put("instructions", result.instructions)
      .put("ipc", result.ipc)
      .put("issued_ipc", result.issued_ipc)
      .put("issue_active", result.issue_active)
      .put("shared_wavefronts", result.shared_wavefronts)
      .put("conflict_wavefronts", result.conflict_wavefronts)
      .put("fit_together", result.fit_together)
      .put("whole_gpu_microseconds", result.whole_gpu_microseconds)
      .put("set_speedup", result.set_speedup)
      .put("stalls", result.stalls)
      .put_unless_empty("added_stalls", result.added_stalls)
      .nest("pipes", pipes.done())
      .put("kernels", result.kernels)
      .put("assumptions", result.assumptions)
      .put("unjudged", result.unjudged)
      .put("guesses", result.guesses)
      .put_unless_empty("limits", result.limits)
      .put_unless_empty("pairs", result.pairs)
      .put_unless_empty("what_ifs", result.what_ifs)
      .put_unless_empty("unfinished_what_ifs", result.unfinished_what_ifs)
      .put("noise", result.noise)
      .put_unless_empty("interference", result.interference)
      .put("timeline", result.timeline);
  return object;
}

Json json_of(const LibraryCall& call) {
  const std::string_view origin = call.is_estimate() ? "estimated" : call.microseconds() ? "measured" : "unknown";
  return JsonObject()
      .put("name", call.name)
      .put_unless_empty("library", call.library)
      .put_unless_empty("shape", call.shape)
      .put("microseconds", call.microseconds())
      .put("origin", origin)
      .put("launches_before", call.launches_before)
      .put("device", call.device)
      .done();
}

Json json_of(const CaptureResult::Device& device) {
  return JsonObject().put("arch", device.arch).put("microseconds", device.microseconds).done();
}

Json json_of(const CaptureResult::Kernel& kernel) {
  return JsonObject()
      .put("name", kernel.name)
      .put("launches", kernel.launches.size())
      .put("microseconds", kernel.microseconds)
      .put("longest_launch", kernel.longest)
      .done();
}

Json findings_of(const CaptureResult& capture) {
  Json findings = Json::array();
  for (const auto& [finding, saved_microseconds, kernel, launch] : capture.findings) {
    Json& object = findings.emplace_back(json_of(finding));
    object.erase("speedup_after_others");
    object["saved_microseconds"] = saved_microseconds;
    if (kernel) object.update({{"kernel", capture.kernels[*kernel].name}, {"launch", launch}});
  }
  return findings;
}

JsonObject object_of(const CaptureResult& capture) {
  Json launches = Json::array();
  for (const CaptureResult::Row& row : capture.launches) {
    const auto* result = std::get_if<Result>(&row.outcome);
    launches.push_back(result != nullptr ? object_of(*result).done() : json_of(std::get<InputError>(row.outcome)));
    launches.back()["start_microseconds"] = row.start_microseconds;
    if (capture.devices.size() > 1) launches.back()["device"] = row.device;
  }
  JsonObject object;
  object.put("schema", kSchema).put("microseconds", capture.microseconds);
  object.put("span_microseconds", capture.span_microseconds).put("kernels", capture.kernels);
  object.nest("findings", findings_of(capture)).nest("launches", std::move(launches));
  if (capture.devices.size() > 1) object.put("devices", capture.devices);
  if (capture.launches_cut > 0) object.put("launches_cut", capture.launches_cut);
  object.put_unless_empty("warnings", capture.warnings);
  if (!capture.library_calls.empty()) {
    object.put("library_microseconds", capture.library_microseconds()).put("library_calls", capture.library_calls);
  }
  return object;
}

Json json_of_point(const Sweep& sweep, const SweepPoint& point) {
  JsonObject object = object_of(point.result);
  JsonObject settings;
  JsonObject launch;
  for (std::size_t key = 0; key < sweep.keys.size(); ++key) {
    const Json parsed = Json::parse(point.values[key], nullptr, false);
    (key < sweep.settings           ? settings
     : sweep.keys[key] == kWarpsKey ? object
                                    : launch)
        .nest(sweep.keys[key].c_str(), parsed.is_number() ? parsed : Json(point.values[key]));
  }
  if (!point.result.settings.empty()) object.nest("set", settings.done());
  if (Json values = launch.done(); !values.empty()) object.nest("launch", std::move(values));
  return object.done();
}

/// The output is pure ASCII, so that no name can send escape sequences to the terminal that shows it.
std::string serialised(const Json& json) {
  return json.dump(2, ' ', true, Json::error_handler_t::replace) + (json.is_object() ? "\n" : "");
}

}  // namespace

std::string to_json(const Result& result) { return serialised(object_of(result).done()); }

std::string to_json(const Sweep& sweep) {
  Json points = Json::array();
  for (const SweepPoint& point : sweep.points) points.push_back(json_of_point(sweep, point));
  return serialised(JsonObject()
                        .put("schema", kSchema)
                        .put("curves", sweep.curves)
                        .nest("points", std::move(points))
                        .put("ranking", sweep.ranking)
                        .put_unless_empty("refusals", sweep.refusals)
                        .put("assumptions", sweep.assumptions)
                        .done());
}

std::string to_json(const Comparison& comparison) {
  return serialised(
      JsonObject()
          .put("schema", kSchema)
          .put("speedup", comparison.speedup)
          .put("within_doubt", is_within_doubt(comparison.speedup, comparison.doubt))
          .put("verdict", comparison.verdict)
          .put("gate", comparison.gate)
          .put("per_iteration", comparison.per_iteration)
          .put("totals", std::vector{comparison.cycles, comparison.instructions, comparison.shared_wavefronts})
          .put("stalls", comparison.stalls)
          .put("opcodes", comparison.opcodes)
          .nest("before", object_of(comparison.before).put("file", comparison.before_file).done())
          .nest("after", object_of(comparison.after).put("file", comparison.after_file).done())
          .put("assumptions", comparison.assumptions)
          .done());
}

std::string to_json(const CaptureComparison& comparison) {
  Json pairs = Json::array();
  for (const auto& [before, after] : comparison.pairs) {
    JsonObject pair;
    pair.put("before", before).put("after", after);
    const auto* first = before ? std::get_if<Result>(&comparison.before.launches[*before].outcome) : nullptr;
    const auto* second = after ? std::get_if<Result>(&comparison.after.launches[*after].outcome) : nullptr;
    if (first != nullptr && second != nullptr) pair.put("speedup", first->microseconds / second->microseconds);
    pairs.push_back(pair.done());
  }
  return serialised(JsonObject()
                        .put("schema", kSchema)
                        .put("speedup", comparison.speedup)
                        .put("within_doubt", is_within_doubt(comparison.speedup, comparison.doubt))
                        .put("gate", comparison.gate)
                        .nest("launches", std::move(pairs))
                        .nest("before", object_of(comparison.before).put("file", comparison.before.file).done())
                        .nest("after", object_of(comparison.after).put("file", comparison.after.file).done())
                        .done());
}

std::string to_json(const BuildComparison& comparison) {
  JsonObject object;
  object.put("schema", kSchema);
  if (comparison.max_slowdown) {
    const bool passed = comparison.count_too_slow() + comparison.count_failures() == 0;
    object.nest("gate", JsonObject().put("max_slowdown", comparison.max_slowdown).put("passed", passed).done());
  }
  return serialised(object.put("kernels", comparison.kernels)
                        .put("new_kernels", comparison.new_kernels)
                        .put("removed_kernels", comparison.removed_kernels)
                        .put("assumptions", comparison.assumptions)
                        .done());
}

std::string to_json(const CaptureResult& capture) { return serialised(object_of(capture).done()); }

std::string to_json(const InputError& error) { return serialised(json_of(error)); }

std::string json_string(std::string_view text) { return serialised(text); }

}  // namespace smsp
