#include "program/capture/capture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "program/capture/parts.hpp"
#include "sass/input/scanner.hpp"
#include "sass/input/whole_file.hpp"

namespace smsp {
namespace {

using Json = nlohmann::json;

constexpr int kCaptureVersion = 1;
constexpr std::uint64_t kMostCaptureBytes = std::uint64_t{512} << 20;
constexpr int kDeepestNesting = 32;
constexpr std::uint64_t kMostParameterBytes = 32'764;
constexpr std::uint64_t kMostInt = 0x7fff'ffff;
constexpr std::uint64_t kMostAddress = std::uint64_t{1} << 57;

/// A value of the capture, and the keys that lead to it.
class Field {
 public:
  Field(const Json& value, std::string path, const std::string& file)
      : value_(value), path_(std::move(path)), file_(file) {}

  [[noreturn]] void refuse(std::string_view cause) const {
    throw InputError({file_}, path_.empty() ? std::string(cause) : fmt::format("{}: {}", path_, cause));
  }

  [[nodiscard]] std::optional<Field> find(const char* key) const {
    if (!value_.is_object()) refuse_type("an object");
    const auto found = value_.find(key);
    if (found == value_.end() || found->is_null()) return std::nullopt;
    return Field(*found, path_.empty() ? key : fmt::format("{}.{}", path_, key), file_);
  }
  Field operator[](const char* key) const {
    const std::optional<Field> found = find(key);
    if (!found) refuse(fmt::format("\"{}\" is missing", key));
    return *found;
  }
  [[nodiscard]] std::vector<Field> items() const {
    if (!value_.is_array()) refuse_type("a list");
    std::vector<Field> all;
    for (const Json& item : value_) all.emplace_back(item, fmt::format("{}[{}]", path_, all.size()), file_);
    return all;
  }
  [[nodiscard]] std::vector<Field> items_of(const char* key) const {
    const std::optional<Field> found = find(key);
    return found ? found->items() : std::vector<Field>{};
  }

  [[nodiscard]] const std::string& text() const {
    if (!value_.is_string()) refuse_type("a string");
    return value_.get_ref<const std::string&>();
  }
  [[nodiscard]] bool flag() const {
    if (!value_.is_boolean()) refuse_type("true or false");
    return value_.get<bool>();
  }
  [[nodiscard]] double positive_real() const {
    if (!value_.is_number() || value_.get<double>() <= 0) refuse_type("a number above 0");
    return value_.get<double>();
  }
  /// JSON has no hexadecimal numbers, so an address is written as a string.
  [[nodiscard]] std::uint64_t count(std::uint64_t least, std::uint64_t most) const {
    std::optional<std::uint64_t> number;
    if (value_.is_number_unsigned()) number = value_.get<std::uint64_t>();
    if (value_.is_number_float()) {  // some writers of JSON give every number a decimal point
      constexpr double kLargestExact = 0x1p53;
      const double real = value_.get<double>();
      if (real >= 0 && real < kLargestExact && real == std::floor(real)) number = static_cast<std::uint64_t>(real);
    }
    if (value_.is_string()) number = parse_unsigned(text());
    if (!number || *number < least || *number > most)
      refuse_type(fmt::format("a whole number from {} to {}", least, most));
    return *number;
  }
  [[nodiscard]] Dim3 shape() const {
    const std::vector<Field> sizes = items();
    if (sizes.empty() || sizes.size() > 3) refuse_type("one to three sizes");
    const auto size = [&](std::size_t axis) {
      return static_cast<std::uint32_t>(axis < sizes.size() ? sizes[axis].count(1, kMostInt) : 1);
    };
    return {size(0), size(1), size(2)};
  }

  /// Gives the place to an error about the file that this field names.
  template <typename Open>
  auto as_part(Open open) const {
    const std::string& name = text();
    try {
      return open(name);
    } catch (const InputError& error) {
      refuse(error.what());
    }
  }

  [[nodiscard]] const Json& json() const { return value_; }

 private:
  [[noreturn]] void refuse_type(std::string_view expected) const {
    constexpr std::size_t kLongestShown = 40;
    refuse(fmt::format("expected {}, got {:.{}}", expected, value_.dump(-1, ' ', true), kLongestShown));
  }

  const Json& value_;
  std::string path_;
  const std::string& file_;
};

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
  Buffer buffer{field["address"].count(0, kMostAddress), field["bytes"].count(0, kMostAddress)};
  if (const auto content = field.find("content")) {
    buffer.content = content_in(*content, parts);
    if (buffer.content->size() != buffer.bytes) {
      content->refuse(fmt::format("the file has {} bytes, and the buffer {}", buffer.content->size(), *buffer.bytes));
    }
  }
  return buffer;
}

void read_launch(const Field& field, CaptureParts& parts, CapturedLaunch& captured) {
  constexpr std::uint64_t kMostBank = 31;
  constexpr std::uint64_t kMostSharedBytes = 1 << 24;
  const auto count_of = [&](const char* key, std::uint64_t most) {
    const std::optional<Field> found = field.find(key);
    return found ? std::optional(static_cast<int>(found->count(0, most))) : std::nullopt;
  };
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
  for (const Field& write : field.items_of("constants")) {
    launch.constants.push_back({static_cast<int>(write["bank"].count(1, kMostBank)),
                                static_cast<int>(write["offset"].count(0, kMostInt)),
                                content_in(write["content"], parts)});
  }
  if (const auto measured = field.find("measured_microseconds"))
    captured.measured_microseconds = measured->positive_real();
}

std::optional<std::uint64_t> id_of(const Field& entry) {
  const std::optional<Field> id = entry.find("id");
  return id ? std::optional(id->count(0, std::numeric_limits<std::uint64_t>::max())) : std::nullopt;
}

/// `launch_ids` is sorted. A call without an id comes after all launches.
LibraryCall library_call_in(const Field& field, const std::vector<std::uint64_t>& launch_ids, CaptureParts& parts) {
  LibraryCall call{.name = field["name"].text(), .launches_before = launch_ids.size()};
  if (const auto library = field.find("library")) call.library = library->text();
  for (const Field& buffer : field.items_of("buffers")) call.buffers.push_back(buffer_in(buffer, parts));
  if (const auto measured = field.find("measured_microseconds")) call.measured_microseconds = measured->positive_real();
  if (const auto id = id_of(field))
    call.launches_before = std::ranges::upper_bound(launch_ids, *id) - launch_ids.begin();
  return call;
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
  return parse_capture(read_whole_file(file, kMostCaptureBytes), file.string());
}

Capture parse_capture(std::string_view text, const std::string& file) {
  const Json json = parse_json(text, file);
  const Field root(json, "", file);
  if (!json.is_object() || !json.contains("launches")) root.refuse("this is not a capture: \"launches\" is missing");
  if (const std::uint64_t version = root["version"].count(1, kMostInt); version > kCaptureVersion) {
    root.refuse(fmt::format("the capture has version {}, and this smsp reads version {}", version, kCaptureVersion));
  }
  Capture capture{file};
  if (const auto gpu = root.find("gpu"); gpu && !gpu->text().empty()) capture.gpu = gpu->text();

  CaptureParts parts(file);
  std::unordered_map<std::string, std::size_t> first_by_text;
  std::vector<std::uint64_t> ids;
  for (const Field& field : root["launches"].items()) {
    CapturedLaunch& captured = capture.launches.emplace_back();
    captured.first_alike = capture.launches.size() - 1;
    ids.push_back(ids.empty() ? 0 : ids.back());
    try {
      ids.back() = std::max(ids.back(), id_of(field).value_or(0));
      read_launch(field, parts, captured);
      Json identity = field.json();
      for (const char* key : {"id", "measured_microseconds"}) identity.erase(key);
      captured.first_alike = first_by_text.try_emplace(identity.dump(), captured.first_alike).first->second;
    } catch (const InputError& error) {
      captured.fault = error;
    }
  }
  for (const Field& field : root.items_of("library_calls")) {
    capture.library_calls.push_back(library_call_in(field, ids, parts));
  }
  std::ranges::stable_sort(capture.library_calls, {}, &LibraryCall::launches_before);
  if (capture.launches.empty() && capture.library_calls.empty()) root.refuse("the capture holds no launch");
  return capture;
}

}  // namespace smsp
