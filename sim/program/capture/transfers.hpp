// Reads a copy or a memset.
#pragma once

#include "program/capture/entries.hpp"
#include "program/capture/field.hpp"

namespace smsp {

inline constexpr std::uint64_t kMostAddress = std::uint64_t{1} << 57;

/// Throws InputError.
MemoryTransfer transfer_in(const Field& field, bool is_copy);

}  // namespace smsp
