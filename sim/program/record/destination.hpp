// The folder that a capture goes to.
#pragma once

#include <filesystem>
#include <vector>

#include "program/record/capture_writer.hpp"

namespace smsp::record {

/// While it lives, no other capture can go to the same folder.
class Destination {
 public:
  /// Throws InputError or std::filesystem::filesystem_error for a folder that cannot take the capture.
  Destination(std::filesystem::path folder, bool replace);
  /// Removes the folders that it has made, if nothing came into them.
  ~Destination();
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;

  [[nodiscard]] bool holds_capture() const;

  /// The folder then holds the new capture, or else what it held before. Throws std::filesystem::filesystem_error.
  void deliver(const CaptureWriter::Written& written) const;

 private:
  [[nodiscard]] std::vector<std::filesystem::path> parts_of_earlier_capture() const;

  std::filesystem::path folder_;
  std::vector<std::filesystem::path> made_;  ///< the innermost first
  int lock_ = -1;
};

}  // namespace smsp::record
