// Copies and memsets of one, two or three dimensions. Each throws device::Refused as CUDA would.
#pragma once

#include "program/device/memory.hpp"
#include "program/record/questions.hpp"

namespace smsp::record {

void copy_rows(device::Memory& memory, const Rows& rows);
void fill_rows(device::Memory& memory, const Rows& rows);

}  // namespace smsp::record
