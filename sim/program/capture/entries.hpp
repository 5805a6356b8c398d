// What a program queues besides kernels with code, and the order of it all.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sass/isa/launch.hpp"
#include "timing/estimates/shapes.hpp"

namespace smsp {

/// Work of a closed library, of which there is no code.
struct LibraryCall {
  std::string name;
  std::string library;
  std::string shape;  ///< of its operands, in words
  std::size_t device = 0;
  std::vector<Buffer> buffers;
  std::optional<std::uint64_t> result;  ///< the address of the one that it is taken to write
  std::optional<double> measured_microseconds;
  std::optional<double> estimated_microseconds;
  std::size_t launches_before = 0;        ///< how many of the capture's launches come before it
  std::optional<estimates::Shape> model;  ///< from which the estimate can be made again, for another GPU

  [[nodiscard]] bool is_estimate() const { return estimated_microseconds && !measured_microseconds; }
  [[nodiscard]] std::optional<double> microseconds() const {
    return is_estimate() ? estimated_microseconds : measured_microseconds;
  }
};

/// A copy or a memset.
struct MemoryTransfer {
  /// `managed` is the host's side of managed memory, whose pages move when a kernel touches them.
  enum class Side : std::uint8_t { device, pinned, pageable, managed };

  std::uint64_t bytes = 0;
  std::optional<Side> from;  ///< a memset has none
  Side to = Side::device;
  std::vector<Buffer> buffers;  ///< what it reads and then what it writes on the device, where that is known
  std::size_t device = 0;
  std::size_t launches_before = 0;

  /// The address that it writes on the device.
  [[nodiscard]] std::optional<std::uint64_t> destination() const {
    return to == Side::device && !buffers.empty() ? std::optional(buffers.back().address) : std::nullopt;
  }
};

/// The place of a launch, a library call or a transfer among the others.
struct Entry {
  enum class Kind : std::uint8_t { launch, library_call, transfer };

  Kind kind = Kind::launch;
  std::size_t index = 0;           ///< in the list of its kind
  std::vector<std::size_t> after;  ///< earlier entries: those that it waits for, and the one before it in its stream
  bool is_in_graph = false;
  bool is_programmatic = false;
  std::uint64_t stream = 0;
  /// The host's own time since it queued the entry before. With none, the host is far ahead.
  std::optional<double> host_microseconds;
  std::vector<std::size_t> host_waits;  ///< earlier entries that the host has waited for in that time
  double microseconds_since_host_waits = 0;
  bool is_host_undisturbed = false;  ///< those times are from a step that was not recorded
};

}  // namespace smsp
