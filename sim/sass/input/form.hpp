// The kinds of input, each with a reader of its own.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "sass/input/read.hpp"

namespace smsp {

enum class Form : std::uint8_t {
  listing,  ///< SASS from any disassembler, assembler or paste: they differ only in what surrounds an instruction
  nsight,
  trace,
  cuda,
  ptx,
  binary,
  ncu_report,
  accel_sim,
};

std::string_view name_of(Form form);

/// The form that the options name, if any. Throws InputError for an unknown one.
std::optional<Form> form_asked_for(const ReadOptions& options);

/// Source code by its extension and a binary or a report by its first bytes. Other forms show only as they are read.
std::optional<Form> form_of_file(const std::string& path);

}  // namespace smsp
