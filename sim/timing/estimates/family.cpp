#include "timing/estimates/family.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "support/error.hpp"
#include "timing/estimates/peaks.hpp"

namespace smsp::estimates {

Family::Family(const Arch& arch, std::string name) : arch_(arch), name_(std::move(name)) {
  const auto found = arch.libraries->find(name_);
  if (found == arch.libraries->end()) throw InputError("smsp has no estimate for a library's " + name_);
  numbers_ = &found->second;
}

double Family::number(std::string_view key) const {
  const auto found = numbers_->find(key);
  return found != numbers_->end() ? found->second : 0;
}

double Family::cycles_of(std::string_view nanoseconds_key) const {
  return number(nanoseconds_key) * arch_.clock_mhz / 1000;
}

double Family::factor(std::string_view percent_key, bool applies) const {
  const double percent = applies ? number(percent_key) : 0;
  return percent > 0 ? percent / 100 : 1;
}

double Family::misses(double footprint) const {
  // L2 keeps some lines in both of its halves, so misses begin well before the footprint fills it.
  constexpr double kAllHits = 0.4;
  constexpr double kAllMisses = 0.9;
  const double filled = footprint / static_cast<double>(arch_.memory.l2_bytes);
  return std::clamp((filled - kAllHits) / (kAllMisses - kAllHits), 0.0, 1.0);
}

double Family::memory(double bytes, double footprint) const {
  const double missed = misses(footprint);
  const OuterMemorySystem& peaks = arch_.memory.outer;
  return bytes * (missed / (peaks.device_bytes * factor("memory_percent")) +
                  (1 - missed) / (peaks.l2_read_bytes * factor("l2_percent")));
}

double Family::tiled(const Product& product, std::span<const int> rows, std::span<const int> columns) const {
  constexpr int kMostAccumulators = 128 * 256;
  constexpr double kBytesOfPartialSum = 2 * sizeof(float);  // written, and read again
  const double multiply_adds = rate(product.math) / product.slowness;
  const double load = product.operand_bytes / number("load_bytes");
  const double store = product.result_bytes / number("store_bytes");
  const double fixed = number("tile_cycles");
  const double latency = number("step_millicycles") / 1000;
  const double tail = factor("tail_percent");
  const double split = cycles_of("split_nanoseconds");
  const double partial_sums =
      product.m * product.n * product.batch * kBytesOfPartialSum / arch_.memory.outer.l2_read_bytes;

  double best = std::numeric_limits<double>::infinity();
  for (const int height : rows) {
    for (const int width : columns) {
      if (height * width > kMostAccumulators) continue;
      const double tiles = std::ceil(product.m / height) * std::ceil(product.n / width) * product.batch;
      const double step = std::hypot(height * width / multiply_adds, (height + width) * load, latency);
      for (const int parts : {1, 2, 3, 4, 6, 8, 16, 32, 64, 128}) {
        const double block = fixed + product.k / parts * step + height * width * store;
        // The library has more tiles to choose from than these, so it wastes only a share of the last wave.
        const double rounds = std::max(std::lerp(tiles * parts / arch_.sms, waves(tiles * parts), tail), 1.0);
        best = std::min(best, rounds * block + (parts > 1 ? split + parts * partial_sums : 0));
        if (tiles * parts >= 2 * arch_.sms) break;
      }
    }
  }
  return best;
}

double Family::rate(Math math) const { return peak_multiply_adds(math, arch_) * factor("peak_percent"); }

double Family::waves(double blocks) const { return std::ceil(blocks / arch_.sms); }

Estimate Family::estimate(double cycles) const {
  return {name_, (cycles_of("start_nanoseconds") + cycles) / arch_.clock_mhz};
}

double overlapped(double first, double second) { return std::cbrt(first * first * first + second * second * second); }

double rounded_up(double number, double unit) { return std::ceil(number / unit) * unit; }

}  // namespace smsp::estimates
