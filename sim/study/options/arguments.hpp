// A kernel's arguments: the value of --arg, and the checks that it shares with typed values.
#pragma once

#include <string_view>

#include "sass/isa/launch.hpp"
#include "smsp/argument.hpp"

namespace smsp {

inline constexpr std::uint64_t kLargestBuffer = std::uint64_t{1} << 40;

/// "ptr", "i32=4096", "ptr=@rows.npy", "tensormap=bf16:4096x4096:64x128". Throws InputError.
Argument parse_argument(std::string_view text);

/// These throw InputError for what CUDA does not allow.
Argument struct_argument(std::int64_t bytes, Content content, std::optional<int> alignment);
Argument tensor_map_argument(const arg::TensorMap& description);

}  // namespace smsp
