#include "program/record/rows.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <utility>
#include <vector>

namespace smsp::record {
namespace {

/// Slices and rows that follow each other on both sides become one run.
template <class Take>
void for_each_run(Rows rows, Take take) {
  if (rows.to_slice_pitch == rows.height * rows.to_pitch && rows.from_slice_pitch == rows.height * rows.from_pitch)
    rows.height *= std::exchange(rows.depth, 1);
  if (rows.to_pitch == rows.width && rows.from_pitch == rows.width) rows.width *= std::exchange(rows.height, 1);
  for (std::uint64_t slice = 0; slice < rows.depth; ++slice) {
    for (std::uint64_t row = 0; row < rows.height; ++row) {
      take(rows.to + slice * rows.to_slice_pitch + row * rows.to_pitch,
           rows.from + slice * rows.from_slice_pitch + row * rows.from_pitch, rows.width);
    }
  }
}

/// A value whose bytes differ is written once, and then doubled by copies, which share their storage.
void fill_run(device::Memory& memory, std::uint64_t to, std::span<const std::byte> value, std::uint64_t bytes) {
  constexpr std::uint64_t kMostWritten = 16 << 20;
  memory.fill(to, value.front(), bytes);
  if (std::ranges::count(value, value.front()) == std::ssize(value)) return;
  std::vector<std::byte> first(std::min(bytes, kMostWritten));
  for (std::size_t index = 0; index < first.size(); ++index) first[index] = value[index % value.size()];
  memory.write(to, first);
  for (std::uint64_t done = first.size(); done < bytes; done *= 2)
    memory.copy(to + done, to, std::min(done, bytes - done));
}

}  // namespace

void copy_rows(device::Memory& memory, const Rows& rows) {
  for_each_run(rows, [&](std::uint64_t to, std::uint64_t from, std::uint64_t bytes) { memory.copy(to, from, bytes); });
}

void fill_rows(device::Memory& memory, const Rows& rows) {
  const auto value = std::bit_cast<std::array<std::byte, sizeof rows.value>>(rows.value);
  Rows both = rows;
  both.from_pitch = rows.to_pitch;
  both.from_slice_pitch = rows.to_slice_pitch;
  for_each_run(both, [&](std::uint64_t to, std::uint64_t, std::uint64_t bytes) {
    fill_run(memory, to, std::span(value).first(rows.value_bytes), bytes);
  });
}

}  // namespace smsp::record
