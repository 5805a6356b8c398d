// Things to come, in the order of their times. Those of one cycle keep the order of their keys.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "timing/sm/base/time.hpp"

namespace smsp {

/// Most entries lie a few cycles ahead, and go straight to the page of their cycle. Only the others need a heap.
class Calendar {
 public:
  using Entry = std::pair<Cycle, std::uint64_t>;

  /// `time` is not before that of the entry which was taken last.
  void add(Cycle time, std::uint64_t key) {
    next_ = std::min(next_, time);
    Page& page = pages_[page_of(time)];
    if (time - today_ >= kPages || page.size == page.keys.size()) [[unlikely]]
      return add_far(time, key);
    in_use_ |= std::uint64_t{1} << page_of(time);
    std::uint64_t at = page.size++;
    for (; at > 0 && page.keys[at - 1] < key; --at) page.keys[at] = page.keys[at - 1];
    page.keys[at] = key;
  }

  [[nodiscard]] Cycle next() const { return next_; }

  /// The least key of the cycle `next()`.
  std::uint64_t take() {
    today_ = next_;
    const int index = page_of(today_);
    Page& page = pages_[index];
    const bool far = next_far_ == today_ && (page.size == 0 || far_.front().second < page.keys[page.size - 1]);
    const std::uint64_t key = far ? take_far() : page.keys[--page.size];
    in_use_ &= ~(std::uint64_t{page.size == 0} << index);
    next_ = in_use_ == 0 ? next_far_ : std::min(next_far_, today_ + std::countr_zero(std::rotr(in_use_, index)));
    return key;
  }

  /// In the order in which they would be taken.
  [[nodiscard]] std::vector<Entry> entries() const {
    std::vector<Entry> all = far_;
    for (Cycle time = today_; time < today_ + kPages; ++time) {
      const Page& page = pages_[page_of(time)];
      for (std::uint64_t at = 0; at < page.size; ++at) all.emplace_back(time, page.keys[at]);
    }
    std::sort(all.begin(), all.end());
    return all;
  }

 private:
  static constexpr int kPages = 64;

  struct Page {
    std::uint64_t size = 0;
    std::array<std::uint64_t, 7> keys{};  ///< the least last
  };

  static int page_of(Cycle time) { return static_cast<int>(time & (kPages - 1)); }

  // The heap is rarely needed. Out of line, it keeps `add` and `take` small.
  [[gnu::noinline]] void add_far(Cycle time, std::uint64_t key) {
    far_.emplace_back(time, key);
    std::push_heap(far_.begin(), far_.end(), std::greater<>());
    next_far_ = far_.front().first;
  }

  [[gnu::noinline]] std::uint64_t take_far() {
    const std::uint64_t key = far_.front().second;
    std::pop_heap(far_.begin(), far_.end(), std::greater<>());
    far_.pop_back();
    next_far_ = far_.empty() ? kNever : far_.front().first;
    return key;
  }

  Cycle next_ = kNever;
  Cycle next_far_ = kNever;
  Cycle today_ = 0;
  std::uint64_t in_use_ = 0;  ///< a bit for each page
  std::vector<Entry> far_;
  std::array<Page, kPages> pages_;
};

}  // namespace smsp
