// Turns launches as the recorders describe them into a capture. docs/captures.md describes the format.
#pragma once

#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <vector>

namespace smsp::record {

inline constexpr const char* kCaptureFile = "capture.json";
inline constexpr const char* kCodeFolder = "code";

struct JournalContents {
  std::string gpu;
  std::vector<std::string> devices;      ///< their names, if there are several; each launch then has an index
  std::vector<nlohmann::json> cards;     ///< what the driver says of each kind of them
  std::vector<nlohmann::json> launches;  ///< with the library calls, in the order in which they were made
  std::vector<nlohmann::json> transfers;
  std::vector<std::string> notes;
};

/// Lines that a dying program left unfinished are skipped.
JournalContents read_journal(const std::filesystem::path& file);

/// Writes captures into a recording's folder, beside the blobs. Each kernel is disassembled once.
class CaptureWriter {
 public:
  /// Without `keeps_initializers`, the code that it stores lacks the first values of the program's variables.
  CaptureWriter(std::filesystem::path folder, bool keeps_initializers, bool imports_source = false);

  struct Written {
    std::filesystem::path capture;
    std::set<std::string> code;      ///< the files that it refers to, relative to the folder
    std::set<std::string> contents;  ///< the files of data, relative to the folder
  };
  /// `more` has further keys for the capture's top level. Throws InputError.
  Written write(const std::string& gpu, const std::vector<nlohmann::json>& launches,
                const nlohmann::json& more = nlohmann::json::object(),
                const std::vector<nlohmann::json>& transfers = {});

  /// The kernel's listing, relative to the folder, or a copy of its cubin where nvdisasm cannot make one.
  const std::string& code_of(const std::string& cubin, const std::string& kernel);

  /// Returns the first reason why nvdisasm could not make a listing, if there was one.
  [[nodiscard]] const std::string& failure() const { return failure_; }

 private:
  using Key = std::pair<std::string, std::string>;  ///< a cubin and one of its kernels

  [[nodiscard]] std::filesystem::path cubin_to_store(const std::string& blob) const;
  void disassemble(const std::set<Key>& keys);

  std::filesystem::path folder_;
  bool keeps_initializers_;
  bool imports_source_;
  std::map<Key, std::string> code_;
  std::string failure_;
};

}  // namespace smsp::record
