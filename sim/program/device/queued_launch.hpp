// A launch that waits until somebody needs what it writes.
#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "program/device/call.hpp"
#include "program/device/contents.hpp"

namespace smsp::device {

/// Memory that a launch may touch: an allocation, or a part of one.
struct Region {
  Range range;
  std::string name;
  bool may_write = false;
  bool varies = false;    ///< data decides where the launch touches it
  bool is_freed = false;  ///< so that a fault can say so

  /// What the launch finds there. Null for memory that the host can see, on which it works in place.
  std::shared_ptr<Contents> before;
  std::weak_ptr<Value> after;

  [[nodiscard]] bool is_on_host() const { return !before && !is_freed; }
};

/// The values that it is to compute own it.
struct QueuedLaunch : std::enable_shared_from_this<QueuedLaunch> {
  std::uint64_t order = 0;
  std::shared_ptr<Call> call;
  std::vector<Region> regions;
  bool is_urgent = false;        ///< it runs by the next synchronisation, whoever reads its results
  bool is_due = false;           ///< the next synchronisation has to deal with it
  bool follows_product = false;  ///< it multiplies matrices, or waited for a launch that follows a product
  bool is_narrowed = false;
  bool is_done = false;
  std::exception_ptr failure;

  /// Gives a region that it may write a value that this launch is to compute.
  std::shared_ptr<Value> promise(Region& region);

  /// Cuts the regions down to what the launch really touches. The rest of what it had promised stays as it was before,
  /// and it no longer needs what it certainly overwrites.
  void narrow(const Footprint& footprint);
};

}  // namespace smsp::device
