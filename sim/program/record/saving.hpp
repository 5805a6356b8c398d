// Makes a capture of what the recorders wrote down, with as much of it as the disk has room for.
#pragma once

#include <filesystem>

#include "program/record/capture_writer.hpp"
#include "program/record/destination.hpp"
#include "program/record/pruning.hpp"
#include "program/record/recording.hpp"

namespace smsp::record {

/// Sets some room aside in the recording's folder, so that saving still works if the program fills the disk.
void reserve_room(const std::filesystem::path& folder);

/// Adds to `recorded` what the capture holds and what it lacks. With no `pruner`, all contents stay. Throws InputError.
void save(const Recording& recording, const std::filesystem::path& folder, CaptureWriter& writer, Pruner* pruner,
          const Destination& destination, Recorded& recorded);

}  // namespace smsp::record
