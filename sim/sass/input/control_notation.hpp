// Control codes, as the encodings hold them and as assemblers write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "sass/input/scanner.hpp"
#include "sass/isa/control.hpp"

namespace smsp {

enum class Notation : std::uint8_t {
  cuassembler,  ///< [B0-2---:R-:W3:Y:S04]
  triton,       ///< 05:-:3:Y:4
  kepler,       ///< -:-:D:-:04
  annotated,    ///< &req={0,2} &wr=0x3 ?WAIT4_END_GROUP
};

struct WrittenControl {
  Control control;
  Notation notation = Notation::cuassembler;
};

/// Takes the code that stands before an instruction, if there is one.
std::optional<WrittenControl> accept_control_prefix(Scanner& scanner);

/// Takes the annotations that follow an instruction's operands, if there are any.
std::optional<WrittenControl> accept_annotations(Scanner& scanner);

/// From the second word of a 128-bit instruction.
Control control_from_high_word(std::uint64_t word);

Control control_from_kepler_byte(std::uint8_t byte);

/// In CuAssembler's notation, with D in the yield's place for dual issue.
std::string control_text(const Control& control);

}  // namespace smsp
