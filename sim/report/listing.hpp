// Where the cycles go, instruction by instruction.
#pragma once

#include "report/document.hpp"
#include "smsp/result.hpp"

namespace smsp {

/// The source lines and instructions at which warps spend most time, and the bank conflicts.
void add_hot_spots(Document& document, const Result& result);

void add_listing(Document& document, const Result& result);

/// A row for each instruction.
Table listing_table(const KernelResult& kernel);

inline constexpr std::string_view kListingLegend =
    "Time is the share of warp-cycles spent waiting to issue the instruction; the figures under it are per "
    "execution. Its control code: the stall count (Y yields, D dual-issues), the scoreboard counters that it sets "
    "until it has written (W) or read (R), and those that it waits for.";

/// The id of an instruction's row on a page. `kernel` is an index among the run's.
std::string anchor_of(std::size_t kernel, std::uint64_t address);

/// Of the instructions of a source line, the one at which warps spend the most time.
std::uint64_t hottest_address(const KernelResult& kernel, const std::string& source);

/// "0x150 LDS R4, [R2]"
std::string cited(const InstructionResult& instruction);

}  // namespace smsp
