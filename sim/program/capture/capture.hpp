// Reads a capture: what a program launched, in order. It is somebody else's file, so nothing in it is trusted.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "arch/card_facts.hpp"
#include "program/capture/entries.hpp"
#include "sass/isa/launch.hpp"
#include "support/error.hpp"

namespace smsp {

struct CapturedLaunch {
  std::string kernel;
  std::filesystem::path code;
  int static_shared_bytes = 0;
  std::size_t device = 0;
  Launch launch;
  std::optional<double> measured_microseconds;
  std::size_t first_alike = 0;      ///< the first launch that differs only in its place and its measurement
  std::optional<InputError> fault;  ///< why it could not be read; the other launches may still be fine
};

struct Capture {
  std::string file;
  std::optional<std::string> gpu;    ///< as the driver names it
  std::vector<std::string> devices;  ///< one or more, as the driver names them; a name may be empty
  std::vector<CardFacts> cards;      ///< of some or all of the devices
  std::vector<CapturedLaunch> launches;
  std::vector<LibraryCall> library_calls;
  std::vector<MemoryTransfer> transfers;
  std::vector<Entry> entries;      ///< launches, library calls and transfers, in the order in which they were queued
  std::uint64_t launches_cut = 0;  ///< the later launches that the program made and the capture lacks
  std::vector<std::string> warnings;
};

/// Whether the path is a folder, or a file whose name ends in .json.
bool is_capture(const std::string& path);

/// Throws InputError for a fault that concerns the whole capture.
Capture read_capture(const std::string& path);

/// `file` names the text in errors, and its folder holds the parts.
Capture parse_capture(std::string_view text, const std::string& file);

}  // namespace smsp
