// What `smsp capture` and the libraries that it loads into a program agree on. They share a temporary folder.
#pragma once

#include <atomic>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace smsp::record {

/// The environment variable that names the folder.
inline constexpr const char* kFolderVariable = "SMSP_RECORDING";

/// With no GPU, the id of the process of smsp.
inline constexpr const char* kParentVariable = "SMSP_PARENT";
inline constexpr const char* kSettingsFile = "settings.json";
inline constexpr const char* kCountersFile = "counters";
/// Every process appends whole lines of JSON to this file, so that a crash loses nothing that came before it. A line
/// with an "index" adds its keys to that launch; the others hold a "transfer", a "note", a "card", or the name of the
/// "gpu" that is a "device".
inline constexpr const char* kJournalFile = "journal";
/// Cubins and the contents of buffers, each named by its hash.
inline constexpr const char* kBlobFolder = "data";
/// Where the recorders ask their questions.
inline constexpr const char* kSocketFile = "socket";

/// The most that is kept of a buffer by default.
inline constexpr std::uint64_t kDefaultContentBytes = 64 << 20;
/// With a GPU each buffer is copied before each launch, so by default one larger than this only if it may steer.
inline constexpr std::uint64_t kSmallBufferBytes = 64 << 10;
/// All contents together, so that a long run does not fill the disk. It is a little less than a capture may have.
inline constexpr std::uint64_t kMostContentBytes = 2'000'000'000;
/// Large contents leave room for small ones, which are more often counts and offsets.
inline constexpr std::uint64_t kLargeContentBytes = 1 << 20;
inline constexpr std::uint64_t kMostLargeContentBytes = kMostContentBytes / 4 * 3;
constexpr std::uint64_t room_for_content_of(std::uint64_t bytes) {
  return bytes > kLargeContentBytes ? kMostLargeContentBytes : kMostContentBytes;
}

/// Copies and memsets in one capture.
inline constexpr std::uint64_t kMostTransfers = 100'000;

struct Settings {
  std::vector<std::string> kernels;  ///< a launch is chosen if its name holds one of these, or if there are none
  std::uint64_t skip = 0;
  std::uint64_t count = 0;
  std::uint64_t repeats = 0;         ///< with no GPU: the most launches of a kernel and shape, and transfers in a row
  bool profiler_range = false;       ///< only between cudaProfilerStart and cudaProfilerStop
  std::uint64_t content_bytes = 0;   ///< the most that is kept of one buffer
  std::uint64_t steering_bytes = 0;  ///< or of one that may feed a branch or an address, if that is more
  bool no_library_code = false;      ///< a closed library's launches become library calls
  std::vector<std::string> folders;  ///< where the CUDA Toolkit's libraries may be
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Settings, kernels, skip, count, repeats, profiler_range, content_bytes,
                                   steering_bytes, no_library_code, folders)

/// Every process maps these, so that the launches of all have one order and one limit.
struct Counters {
  std::atomic<std::uint64_t> launched;
  std::atomic<std::uint64_t> matched;  ///< launches that passed the filters by name and by range
  std::atomic<std::uint64_t> repeats;  ///< launches that were left out as such
  std::atomic<std::uint64_t> transfers;
  std::atomic<std::uint64_t> ids;  ///< that entries have taken
  std::atomic<std::uint64_t> content_bytes;
  // A full disk takes no note about itself.
  std::atomic<int> content_error;   ///< the errno of a content that could not be written
  std::atomic<int> journal_error;   ///< the errno of a line of the journal, after which no launch is recorded
  std::atomic<std::uint64_t> lost;  ///< launches, for that reason
};

}  // namespace smsp::record
