// A family of a library's kernels on one GPU, and the two costs that most estimates are made of: moving bytes, and
// multiplying matrices tile by tile. Times are in cycles.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "timing/estimates/estimate.hpp"

namespace smsp::estimates {

/// `batch` times m by k by n.
struct Product {
  Math math = Math::fp32;
  double m = 1;
  double n = 1;
  double k = 1;
  double batch = 1;
  double operand_bytes = 1;  ///< of an element, times what its layout adds to the cost of loading it
  double result_bytes = 1;   ///< of an element, times what its layout adds to the cost of storing it
  double slowness = 1;       ///< of the multiplications, where the shape rules out the best kernels
};

class Family {
 public:
  /// Throws InputError if the architecture has no numbers of that name.
  Family(const Arch& arch, std::string name);

  /// A family leaves out the numbers that do not act on it. These then give 0, 0 and 1.
  [[nodiscard]] double number(std::string_view key) const;
  [[nodiscard]] double cycles_of(std::string_view nanoseconds_key) const;
  [[nodiscard]] double factor(std::string_view percent_key, bool applies = true) const;

  /// The share of accesses that miss L2. A small `footprint` of bytes stays there from one call to the next.
  [[nodiscard]] double misses(double footprint) const;
  /// To move `bytes` within that footprint.
  [[nodiscard]] double memory(double bytes, double footprint) const;
  /// With the best of the tiles that have those sides, and the best split of k.
  [[nodiscard]] double tiled(const Product& product, std::span<const int> rows, std::span<const int> columns) const;
  /// The multiply-adds that an SM reaches in a cycle.
  [[nodiscard]] double rate(Math math) const;
  [[nodiscard]] double waves(double blocks) const;

  /// Adds what every call costs.
  [[nodiscard]] Estimate estimate(double cycles) const;

 private:
  const Arch& arch_;
  std::string name_;
  const LibraryFits::mapped_type* numbers_ = nullptr;
};

/// The time of two kinds of work that run at once: a little more than the longer, most of all where they are alike.
double overlapped(double first, double second);

double rounded_up(double number, double unit);

}  // namespace smsp::estimates
