// Reads and checks the values that options carry. Everything here throws InputError, which names the `option`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sass/isa/launch.hpp"
#include "smsp/request.hpp"

namespace smsp {

/// Decimal, or hexadecimal after 0x.
std::uint64_t parse_count(std::string_view option, std::string_view text, std::uint64_t lowest, std::uint64_t highest);

std::vector<std::string> split_at(std::string_view text, std::string_view separators);

/// The items of "128/256/512".
std::vector<std::string> alternatives_in(std::string_view text);

/// The items of "1,2,4" or "1..4,8". A comma inside brackets belongs to its item.
std::vector<std::string> expand_list(std::string_view option, std::string_view text);

/// The bits of an --arg whose type is i8 to u64, and of one whose type is f32 or f64.
std::uint64_t parse_integer_bits(std::string_view type, std::string_view text, int bytes);
std::uint64_t parse_real_bits(std::string_view type, std::string_view text);

/// "16,16"
std::vector<std::uint32_t> parse_sizes(std::string_view option, std::string_view text);

/// A grid, a block or a cluster, within CUDA's limits.
Dim3 checked_shape(std::string_view option, std::vector<std::uint32_t> sizes);
std::optional<Dim3> shape_if_given(std::string_view option, const std::vector<std::uint32_t>& sizes);

/// From --trips, --taken and --access.
DataBehaviour parse_data_behaviour(const KernelRequest& request);
void check_data_behaviour(const DataBehaviour& data);

}  // namespace smsp
