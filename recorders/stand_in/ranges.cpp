// NVTX is all in its headers. They load the library that NVTX_INJECTION64_PATH names, and let it fill their tables of
// functions. A toolkit need not have those headers, so their few numbers and structs are written out here.
#include "stand_in/ranges.hpp"

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <mutex>
#include <set>
#include <string_view>
#include <thread>
#include <utility>

#include "stand_in/handles.hpp"

namespace smsp::record {
namespace {

struct NvtxEvent {
  enum Type : std::int32_t { ascii = 1, wide = 2, registered = 3 };

  std::uint16_t version, bytes;
  std::uint32_t category, colour_type, colour, payload_type, reserved;
  std::uint64_t payload;
  Type message_type;
  const void* message;
};

using NvtxFunction = void (*)();

struct NvtxTables {
  std::size_t bytes;
  int (*of_module)(int module, NvtxFunction*** table, unsigned* last);
};

struct OpenRanges {
  std::mutex mutex;
  std::map<std::thread::id, std::vector<std::string>> pushed;
  std::map<std::uint64_t, std::string> started;
  std::uint64_t starts = 0;
  std::set<std::string> registered;
};

std::string range_name(const char* text) { return text != nullptr ? text : ""; }

std::string range_name(const wchar_t* text) {
  std::string name;
  for (const wchar_t letter : std::wstring_view(text != nullptr ? text : L""))
    name += letter > 0 && letter < 128 ? static_cast<char>(letter) : '?';
  return name;
}

std::string range_name(const NvtxEvent* event) {
  if (event == nullptr) return {};
  if (event->message_type == NvtxEvent::wide) return range_name(static_cast<const wchar_t*>(event->message));
  const bool is_text = event->message_type == NvtxEvent::ascii || event->message_type == NvtxEvent::registered;
  return range_name(is_text ? static_cast<const char*>(event->message) : nullptr);
}

template <class Message>
int push_range(const Message* message) {
  auto& ranges = lasting<OpenRanges>();
  const std::scoped_lock lock(ranges.mutex);
  std::vector<std::string>& stack = ranges.pushed[std::this_thread::get_id()];
  stack.push_back(range_name(message));
  return static_cast<int>(stack.size()) - 1;
}

int pop_range() {
  auto& ranges = lasting<OpenRanges>();
  const std::scoped_lock lock(ranges.mutex);
  const auto stack = ranges.pushed.find(std::this_thread::get_id());
  if (stack == ranges.pushed.end()) return -1;
  stack->second.pop_back();
  const auto depth = static_cast<int>(stack->second.size());
  if (depth == 0) ranges.pushed.erase(stack);
  return depth;
}

template <class Message>
std::uint64_t start_range(const Message* message) {
  auto& ranges = lasting<OpenRanges>();
  const std::scoped_lock lock(ranges.mutex);
  ranges.started[++ranges.starts] = range_name(message);
  return ranges.starts;
}

void end_range(std::uint64_t id) {
  auto& ranges = lasting<OpenRanges>();
  const std::scoped_lock lock(ranges.mutex);
  ranges.started.erase(id);
}

// A domain other than the default one is a library's own, such as CUB's, and is left out.
const void* create_domain(const void* /*name*/) { return &lasting<OpenRanges>(); }
int push_in_domain(const void* domain, const NvtxEvent* event) { return domain == nullptr ? push_range(event) : 0; }
int pop_in_domain(const void* domain) { return domain == nullptr ? pop_range() : 0; }
std::uint64_t start_in_domain(const void* domain, const NvtxEvent* event) {
  return domain == nullptr ? start_range(event) : 0;
}
void end_in_domain(const void* /*domain*/, std::uint64_t id) { end_range(id); }

template <class Letter>
const char* register_name(const void* /*domain*/, const Letter* text) {
  auto& ranges = lasting<OpenRanges>();
  const std::scoped_lock lock(ranges.mutex);
  return ranges.registered.insert(range_name(text)).first->c_str();
}

template <class Function>
std::pair<unsigned, NvtxFunction> slot(unsigned index, Function* function) {
  return {index, reinterpret_cast<NvtxFunction>(function)};
}

void fill_table(const NvtxTables& tables, int module, std::initializer_list<std::pair<unsigned, NvtxFunction>> slots) {
  NvtxFunction** table = nullptr;
  unsigned last = 0;
  if (tables.of_module(module, &table, &last) == 0) return;
  for (const auto& [index, function] : slots) {
    if (index <= last) *table[index] = function;
  }
}

}  // namespace

std::vector<std::string> open_ranges() {
  auto& ranges = lasting<OpenRanges>();
  const std::scoped_lock lock(ranges.mutex);
  const std::thread::id self = std::this_thread::get_id();
  std::set<std::string> names;
  for (const auto& [thread, stack] : ranges.pushed) {
    if (thread == self || !ranges.pushed.contains(self)) names.insert(stack.begin(), stack.end());
  }
  for (const auto& [id, name] : ranges.started) names.insert(name);
  names.erase("");
  return {names.begin(), names.end()};
}

extern "C" int InitializeInjectionNvtx2(const void* (*table_of)(std::uint32_t kind)) {
  constexpr std::uint32_t kCallbacks = 1;
  constexpr int kCore = 1;
  constexpr int kDomains = 5;
  const auto& tables = *static_cast<const NvtxTables*>(table_of(kCallbacks));
  fill_table(
      tables, kCore,
      {slot(4, start_range<NvtxEvent>), slot(5, start_range<char>), slot(6, start_range<wchar_t>), slot(7, end_range),
       slot(8, push_range<NvtxEvent>), slot(9, push_range<char>), slot(10, push_range<wchar_t>), slot(11, pop_range)});
  fill_table(tables, kDomains,
             {slot(2, start_in_domain), slot(3, end_in_domain), slot(4, push_in_domain), slot(5, pop_in_domain),
              slot(10, register_name<char>), slot(11, register_name<wchar_t>), slot(12, create_domain),
              slot(13, create_domain)});
  return 1;
}

}  // namespace smsp::record
