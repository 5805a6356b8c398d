// Numbers and lists as messages and reports spell them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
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

/// at::native::reduce_kernel<512, ...>(Arguments) becomes reduce_kernel. The result has at most `most` characters.
std::string short_kernel_name(std::string_view demangled, std::size_t most);

/// Splits KEY=VALUE. `shape` is how the message of the InputError describes the form that `option` takes.
std::pair<std::string, std::string> split_assignment(std::string_view option, std::string_view text,
                                                     std::string_view shape);

/// Appends those of `more` that the list lacks.
void append_new(std::vector<std::string>& list, const std::vector<std::string>& more);

}  // namespace smsp
