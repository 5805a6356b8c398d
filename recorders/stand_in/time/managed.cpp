#include "stand_in/time/managed.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <vector>

#include "stand_in/memory.hpp"

namespace smsp::record {
namespace {

const std::uint64_t kPageBytes = sysconf(_SC_PAGESIZE);

auto pages_of(const Buffer& range) {
  return boost::icl::interval<std::uint64_t>::right_open(range.address / kPageBytes,
                                                         (range.address + range.bytes + kPageBytes - 1) / kPageBytes);
}

}  // namespace

std::uint64_t ManagedPages::count_on_device(const Pages::interval_type& pages) {
  constexpr std::uint64_t kIsPresent = std::uint64_t{1} << 63;
  static const int table = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
  for (const Pages::interval_type& run : on_device_& pages) {
    std::vector<std::uint64_t> entries(length(run));
    const std::uint64_t start = first(run);
    if (pread(table, entries.data(), entries.size() * sizeof start, static_cast<off_t>(start * sizeof start)) < 0)
      break;
    for (std::size_t index = 0; index < entries.size(); ++index) {
      if ((entries[index] & kIsPresent) != 0) on_device_ -= start + index;
    }
  }
  return cardinality(on_device_ & pages);
}

std::uint64_t ManagedPages::move_to_device(const Buffer& range) {
  const auto pages = pages_of(range);
  const std::uint64_t moved = length(pages) - count_on_device(pages);
  if (moved > 0) madvise(pointer_to(first(pages) * kPageBytes), length(pages) * kPageBytes, MADV_DONTNEED);
  on_device_ += pages;
  return moved * kPageBytes;
}

std::uint64_t ManagedPages::move_to_host(const Buffer& range) {
  const std::uint64_t moved = count_on_device(pages_of(range));
  on_device_ -= pages_of(range);
  return moved * kPageBytes;
}

}  // namespace smsp::record
