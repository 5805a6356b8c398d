// Chooses a program's code for a GPU, as the driver would.
#pragma once

#include <filesystem>
#include <string>

namespace smsp::record {

/// The newest cubin that runs on `capability` (90 for sm_90), or else the newest PTX that does, assembled. `program`
/// names the fat binary in errors. Throws InputError.
std::string cubin_for(const std::filesystem::path& fat_binary, int capability, const std::string& program);

}  // namespace smsp::record
