// Ranges of addresses.
#pragma once

#include <boost/icl/interval_set.hpp>
#include <cstdint>

namespace smsp::device {

using Range = boost::icl::right_open_interval<std::uint64_t>;
using Ranges = boost::icl::interval_set<std::uint64_t, std::less, Range>;

inline Range range_of(std::uint64_t address, std::uint64_t bytes) { return {address, address + bytes}; }
inline std::uint64_t bytes_in(const Range& range) { return range.upper() - range.lower(); }

}  // namespace smsp::device
