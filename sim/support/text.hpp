// Numbers and lists as messages and reports spell them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace smsp {

/// 4,022,540
std::string grouped(std::uint64_t number);

/// "1 warp", "1,024 warps"
std::string counted(std::uint64_t number, std::string_view noun);

/// 0.25, 12.5, 4 or 1,024: as many decimals as matter. Not for negative numbers.
std::string decimal(double number);

/// 14.53 or 1.004: a third decimal only close to 1.
std::string factor(double number);

/// 74.3%
std::string percent(double share, int decimals = 1);

/// "a, b and c"
std::string listed(const std::vector<std::string>& items);

std::string joined(const std::vector<std::string>& items, std::string_view separator);

/// Appends those of `more` that the list lacks.
void append_new(std::vector<std::string>& list, const std::vector<std::string>& more);

}  // namespace smsp
