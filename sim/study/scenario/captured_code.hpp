// The code of a capture's kernels, each read once.
#pragma once

#include <map>
#include <variant>

#include "program/capture/capture.hpp"
#include "sass/input/read.hpp"

namespace smsp {

/// By file and kernel. Code that cannot be read fails its own launches, and no others.
using CapturedCode = std::map<std::pair<std::filesystem::path, std::string>, std::variant<Input, InputError>>;

/// Reads the files on all cores. `target` chooses among the cubins of a file that has several.
CapturedCode read_captured_code(const Capture& capture, const std::optional<std::string>& target);

}  // namespace smsp
