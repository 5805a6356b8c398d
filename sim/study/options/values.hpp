// Reads the values that options carry. `option` names the place in errors; everything here throws InputError.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sass/isa/workload.hpp"
#include "smsp/request.hpp"

namespace smsp {

/// Decimal, or hexadecimal after 0x.
std::uint64_t parse_count(std::string_view option, std::string_view text, std::uint64_t lowest, std::uint64_t highest);

/// The items of "1,2,4" or "1..4,8". A comma inside brackets belongs to its item.
std::vector<std::string> expand_list(std::string_view option, std::string_view text);

/// The bits of an --arg whose type is i8 to u64, and of one whose type is f32 or f64.
std::uint64_t parse_integer_bits(std::string_view type, std::string_view text, int bytes);
std::uint64_t parse_real_bits(std::string_view type, std::string_view text);

DataBehaviour data_behaviour_of(const KernelRequest& request);
Launch launch_of(const KernelRequest& request);

}  // namespace smsp
