// A recorder's side of the folder that it shares with `smsp capture`. Any thread may call any function.
#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <set>
#include <string_view>

#include "program/record/protocol.hpp"

namespace smsp::record {

/// Where a launch stands in the capture.
struct Admission {
  std::uint64_t index = 0;
  std::uint64_t range = 0;  ///< how often its process had called cudaProfilerStart
};

class Journal {
 public:
  /// Throws std::runtime_error outside of `smsp capture`.
  Journal();

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  void start_range();
  void stop_range();

  /// Counts a launch, and admits it if the filters choose it.
  std::optional<Admission> admit(const std::string& kernel);

  void leave_out_repeat();
  /// A copy or a memset is admitted among launches that are all chosen.
  std::optional<Admission> admit_transfer();
  /// The entries of all lists and all processes share one series of ids.
  std::uint64_t next_id() { return counters_->ids++; }

  void add_transfer(const Admission& admission, nlohmann::json keys);
  /// Adds keys to a launch.
  void add(const Admission& admission, nlohmann::json keys);
  /// `device` is what the launches on that GPU have under that key.
  void name_gpu(const std::string& name, const std::string& device = {});
  /// With the keys of an entry of a capture's "cards".
  void describe_card(const nlohmann::json& card);
  /// Waits for the answer of `smsp capture`. Throws std::runtime_error if it has none.
  [[nodiscard]] nlohmann::json ask(const char* kind, const nlohmann::json& about) const;
  /// Tells the user something when the program has ended. The same text is told once.
  void note(const std::string& text);

  /// Returns the blob's name.
  std::string store(std::string_view bytes);
  /// The same for the program's data, which gives nothing once the capture holds as much as it may, or the disk is
  /// full.
  std::optional<std::string> store_content(std::string_view bytes);
  [[nodiscard]] std::uint64_t content_bytes() const { return counters_->content_bytes; }

 private:
  [[nodiscard]] bool matches(const std::string& kernel) const;
  /// Returns 0, or the errno.
  int write_blob(const std::string& name, std::string_view bytes);
  bool append(const nlohmann::json& line);

  std::filesystem::path folder_;
  Settings settings_;
  Counters* counters_ = nullptr;
  int journal_ = -1;
  std::atomic<bool> in_range_ = false;
  std::atomic<std::uint64_t> ranges_ = 0;
  std::mutex mutex_;
  std::set<std::string> notes_;
};

}  // namespace smsp::record
