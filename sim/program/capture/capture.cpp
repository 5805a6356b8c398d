#include "program/capture/capture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "arch/cards.hpp"
#include "program/capture/field.hpp"
#include "program/capture/order.hpp"
#include "program/capture/parts.hpp"
#include "program/capture/textures.hpp"
#include "program/capture/transfers.hpp"
#include "sass/input/whole_file.hpp"
#include "timing/estimates/shapes_json.hpp"

namespace smsp {
namespace {

using Json = nlohmann::json;

constexpr int kCaptureVersion = 1;
constexpr std::uint64_t kMostCaptureBytes = std::uint64_t{512} << 20;
constexpr std::size_t kMostDevices = 256;
constexpr int kDeepestNesting = 32;
constexpr std::uint64_t kMostParameterBytes = 32'764;
constexpr std::uint64_t kMostInt = Field::kMostInt;

const std::vector<std::string> kCaptureKeys = {"version", "gpu",     "devices",      "launches", "library_calls",
                                               "copies",  "memsets", "launches_cut", "cards"};
const std::vector<std::string> kCardKeys = {"name", "target", "sms", "clock_mhz", "l2_bytes", "bus_bits", "memory_mhz"};
const std::vector<std::string> kLaunchKeys =
    with_keys_of_order({"kernel", "code", "grid", "block", "cluster", "cooperative", "programmatic", "registers",
                        "static_shared_bytes", "dynamic_shared_bytes", "shared_carveout_percent", "parameters",
                        "buffers", "constants", "textures", "measured_microseconds", "profiler_range", "device"});
const std::vector<std::string> kLibraryCallKeys =
    with_keys_of_order({"name", "library", "buffers", "measured_microseconds", "profiler_range", "device", "shape",
                        "estimated_microseconds", "model"});
const std::vector<std::string> kKeysInWhichRepeatsDiffer = with_keys_of_order({"measured_microseconds"});
const std::vector<std::string> kBufferKeys = {"address", "bytes", "content", "known_bytes", "host"};
const std::vector<std::string> kConstantKeys = {"bank", "offset", "content"};

Argument parameters_in(const Field& field) {
  std::string bytes;
  try {
    boost::algorithm::unhex(field.text(), std::back_inserter(bytes));
  } catch (const boost::algorithm::hex_decode_error&) {
    field.refuse("expected two hexadecimal digits for each byte");
  }
  if (bytes.size() > kMostParameterBytes)
    field.refuse(fmt::format("CUDA allows at most {} bytes", kMostParameterBytes));
  return {.kind = Argument::Kind::parameter_area,
          .bytes = static_cast<int>(bytes.size()),
          .content = std::make_shared<const std::string>(std::move(bytes))};
}

Content content_in(const Field& field, CaptureParts& parts) {
  return field.as_part([&](const std::string& name) { return parts.content_of(name); });
}

Buffer buffer_in(const Field& field, CaptureParts& parts) {
  field.expect_keys(kBufferKeys);
  const std::uint64_t bytes = field["bytes"].count(0, kMostAddress);
  Buffer buffer{field["address"].count(0, kMostAddress), bytes};
  if (const auto host = field.find("host")) buffer.on_host = host->flag();
  const std::optional<Field> known = field.find("known_bytes");
  const std::uint64_t known_bytes = known ? known->count(0, bytes) : bytes;
  if (const auto content = field.find("content")) {
    buffer.content = content_in(*content, parts);
    if (buffer.content->size() != known_bytes) {
      content->refuse(fmt::format("the file has {} bytes, and {} {}", buffer.content->size(),
                                  known ? "known_bytes is" : "the buffer", known_bytes));
    }
  } else if (known) {
    if (known_bytes > 0) field.refuse("\"content\" is missing");
    // The executor follows loads only in a launch that has some content, and pruning must not change that.
    buffer.content = std::make_shared<const std::string>();
  }
  return buffer;
}

std::size_t device_of(const Field& entry, const Capture& capture) {
  const std::optional<Field> device = entry.find("device");
  return device ? device->count(0, capture.devices.size() - 1) : 0;
}

void read_launch(const Field& field, CaptureParts& parts, CapturedLaunch& captured) {
  constexpr std::uint64_t kMostBank = 31;
  constexpr std::uint64_t kMostSharedBytes = 1 << 24;
  const auto count_of = [&](const char* key, std::uint64_t most) {
    const std::optional<Field> found = field.find(key);
    return found ? std::optional(static_cast<int>(found->count(0, most))) : std::nullopt;
  };
  field.expect_keys(kLaunchKeys);
  Launch& launch = captured.launch;
  captured.kernel = field["kernel"].text();
  captured.code = field["code"].as_part([&](const std::string& name) { return parts.find(name); });
  launch.grid = field["grid"].shape();
  launch.block = field["block"].shape();
  // A recorder writes a cluster of one for a launch that names none, and the kernel's own attribute then holds.
  if (const auto cluster = field.find("cluster"); cluster && cluster->shape().size() > 1)
    launch.cluster = cluster->shape();
  if (const auto cooperative = field.find("cooperative")) launch.cooperative = cooperative->flag();
  launch.registers = count_of("registers", kMostInt);
  captured.static_shared_bytes = count_of("static_shared_bytes", kMostSharedBytes).value_or(0);
  if (field.find("static_shared_bytes") || field.find("dynamic_shared_bytes"))
    launch.shared_bytes = captured.static_shared_bytes + count_of("dynamic_shared_bytes", kMostSharedBytes).value_or(0);
  launch.carveout_percent = count_of("shared_carveout_percent", 100);
  launch.arguments = {parameters_in(field["parameters"])};
  for (const Field& buffer : field.items_of("buffers")) launch.buffers.push_back(buffer_in(buffer, parts));
  launch.textures = textures_of(field);
  for (const Field& write : field.items_of("constants")) {
    write.expect_keys(kConstantKeys);
    launch.constants.push_back({static_cast<int>(write["bank"].count(1, kMostBank)),
                                static_cast<int>(write["offset"].count(0, kMostInt)),
                                content_in(write["content"], parts)});
  }
  if (const auto measured = field.find("measured_microseconds"))
    captured.measured_microseconds = measured->positive_real();
}

estimates::Shape model_in(const Field& field) try {
  return estimates::shape_in(field.json());
} catch (const std::exception& error) {
  field.refuse(fmt::format("this is not the shape of a library call: {}", error.what()));
}

LibraryCall library_call_in(const Field& field, CaptureParts& parts) {
  field.expect_keys(kLibraryCallKeys);
  LibraryCall call{.name = field["name"].text()};
  if (const auto library = field.find("library")) call.library = library->text();
  if (const auto shape = field.find("shape")) call.shape = shape->text();
  for (const Field& buffer : field.items_of("buffers")) call.buffers.push_back(buffer_in(buffer, parts));
  if (const auto measured = field.find("measured_microseconds")) call.measured_microseconds = measured->positive_real();
  if (const auto estimate = field.find("estimated_microseconds"))
    call.estimated_microseconds = estimate->positive_real();
  if (const auto model = field.find("model")) call.model = model_in(*model);
  return call;
}

void read_launches(const Field& list, CaptureParts& parts, EntryOrder& order, Capture& capture) {
  std::unordered_map<std::string, std::size_t> first_by_text;
  for (const Field& field : list.items()) {
    const std::size_t index = capture.launches.size();
    CapturedLaunch& captured = capture.launches.emplace_back();
    captured.first_alike = index;
    const auto keeping_fault = [&](const auto& read) {
      try {
        read();
      } catch (const InputError& error) {
        if (!captured.fault) captured.fault = error;
      }
    };
    keeping_fault([&] { captured.device = device_of(field, capture); });
    keeping_fault([&] { order.add(field, Entry::Kind::launch, index, captured.device); });
    keeping_fault([&] { read_launch(field, parts, captured); });
    if (captured.fault) continue;
    Json identity = field.json();
    for (const std::string& key : kKeysInWhichRepeatsDiffer) identity.erase(key);
    captured.first_alike = first_by_text.try_emplace(identity.dump(), index).first->second;
  }
}

/// Puts the library calls and the transfers in the order of their entries.
void put_in_order(Capture& capture) {
  std::vector<LibraryCall> calls;
  std::vector<MemoryTransfer> transfers;
  std::size_t launches = 0;
  const auto move_entry = [&](Entry& entry, auto& from, auto& to) {
    to.emplace_back(std::move(from[entry.index])).launches_before = launches;
    entry.index = to.size() - 1;
  };
  for (Entry& entry : capture.entries) {
    if (entry.kind == Entry::Kind::launch) ++launches;
    if (entry.kind == Entry::Kind::library_call) move_entry(entry, capture.library_calls, calls);
    if (entry.kind == Entry::Kind::transfer) move_entry(entry, capture.transfers, transfers);
  }
  capture.library_calls = std::move(calls);
  capture.transfers = std::move(transfers);
}

Json parse_json(std::string_view text, const std::string& file) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    throw InputError({file}, "is UTF-16 text; save it as UTF-8");
  try {
    const auto limit_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
      if (depth > kDeepestNesting) throw InputError({file}, fmt::format("nests more than {} deep", kDeepestNesting));
      return true;
    };
    return Json::parse(text, limit_depth, true, true);
  } catch (const Json::parse_error& error) {
    const std::string_view before = text.substr(0, std::max<std::size_t>(error.byte, 1) - 1);
    const std::string_view cause = error.what();
    throw InputError({file, static_cast<int>(std::ranges::count(before, '\n')) + 1,
                      static_cast<int>(before.size() - before.rfind('\n'))},
                     fmt::format("this is not JSON: {:.200}", cause.substr(cause.find(": ") + 2)));
  } catch (const Json::out_of_range& error) {
    throw InputError({file}, fmt::format("this is not JSON: {:.200}", error.what()));
  }
}

/// The file itself came with the folder, so it may not lead out of it either.
void check_link(const std::filesystem::path& file) {
  try {
    static_cast<void>(CaptureParts(file).find(file.filename()));
  } catch (const InputError& error) {
    throw InputError({file}, "is a link, and " + error.message());
  }
}

CardFacts read_card(const Field& card) {
  card.expect_keys(kCardKeys);
  const auto number = [&](const char* key, std::uint64_t most) {
    const std::optional<Field> field = card.find(key);
    return field ? static_cast<int>(field->count(0, most)) : 0;
  };
  const std::optional<std::string> target = target_named(card["target"].text());
  if (!target) card["target"].refuse("expected a target such as sm_89");
  return {.name = card["name"].text(),
          .target = *target,
          .sms = number("sms", CardFacts::kMostSms),
          .clock_mhz = number("clock_mhz", CardFacts::kMostMhz),
          .l2_bytes = number("l2_bytes", kMostInt),
          .bus_bits = number("bus_bits", CardFacts::kMostBusBits),
          .memory_mhz = number("memory_mhz", CardFacts::kMostMhz)};
}

}  // namespace

bool is_capture(const std::string& path) {
  std::error_code error;
  return std::filesystem::is_directory(path, error) || boost::iends_with(path, ".json");
}

Capture read_capture(const std::string& path) {
  std::error_code error;
  std::filesystem::path file = path;
  if (std::filesystem::is_directory(file, error)) {
    file /= "capture.json";
    if (!std::filesystem::exists(file, error))
      throw InputError({path}, "is a folder with no capture.json; give a file");
  }
  if (std::filesystem::is_symlink(file, error)) check_link(file);
  return parse_capture(read_whole_file(file, kMostCaptureBytes), file.string());
}

Capture parse_capture(std::string_view text, const std::string& file) {
  const Json json = parse_json(text, file);
  Field::Source source{file};
  const Field root(json, "", source);
  if (!json.is_object() || !json.contains("launches")) root.refuse("this is not a capture: \"launches\" is missing");
  if (const std::uint64_t version = root["version"].count(1, kMostInt); version > kCaptureVersion) {
    root.refuse(fmt::format("the capture has version {}, and this smsp reads version {}", version, kCaptureVersion));
  }
  Capture capture{file};
  if (const auto gpu = root.find("gpu"); gpu && !gpu->text().empty()) capture.gpu = gpu->text();
  root.expect_keys(kCaptureKeys);
  for (const Field& device : root.items_of("devices")) capture.devices.push_back(device.text());
  if (capture.devices.size() > kMostDevices) root["devices"].refuse(fmt::format("the limit is {}", kMostDevices));
  for (const Field& card : root.items_of("cards")) capture.cards.push_back(read_card(card));
  if (capture.devices.empty()) capture.devices.push_back(capture.gpu.value_or(""));
  if (const auto cut = root.find("launches_cut")) capture.launches_cut = cut->count(0, kMostAddress);

  CaptureParts parts(file);
  EntryOrder order;
  read_launches(root["launches"], parts, order, capture);
  const auto add = [&](const Field& field, Entry::Kind kind, auto item, auto& list) {
    item.device = device_of(field, capture);
    order.add(field, kind, list.size(), item.device);
    list.push_back(std::move(item));
  };
  for (const Field& field : root.items_of("library_calls"))
    add(field, Entry::Kind::library_call, library_call_in(field, parts), capture.library_calls);
  for (const Field& field : root.items_of("copies"))
    add(field, Entry::Kind::transfer, transfer_in(field, true), capture.transfers);
  for (const Field& field : root.items_of("memsets"))
    add(field, Entry::Kind::transfer, transfer_in(field, false), capture.transfers);
  capture.entries = order.entries();
  put_in_order(capture);
  if (capture.launches.empty() && capture.library_calls.empty()) root.refuse("the capture holds no launch");
  for (auto& [key, warning] : source.unknown_keys) capture.warnings.push_back(std::move(warning));
  return capture;
}

}  // namespace smsp
