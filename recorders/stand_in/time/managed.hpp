// Which side each page of managed memory is on. A page that moves to the device leaves this process's page table,
// though not its memory, so the table shows which pages the host has touched since.
#pragma once

#include <boost/icl/interval_set.hpp>
#include <cstdint>

#include "common/launch.hpp"

namespace smsp::record {

class ManagedPages {
 public:
  /// Each returns the bytes that have to move.
  std::uint64_t move_to_device(const Buffer& range);
  std::uint64_t move_to_host(const Buffer& range);

 private:
  using Pages = boost::icl::interval_set<std::uint64_t>;

  /// Also forgets those that the host has taken back.
  std::uint64_t count_on_device(const Pages::interval_type& pages);

  Pages on_device_;
};

}  // namespace smsp::record
