// How many consecutive registers an operand stands for. SASS names only the first, and implies the rest.
#pragma once

#include "sass/isa/instruction.hpp"

namespace smsp {

/// `position` counts the results that are not predicates.
int result_width(const Instruction& instruction, int position);

/// `position` counts the sources that are not predicates.
int source_width(const Instruction& instruction, int position);

/// Of a tensor, a surface or a texture.
int dimensions_of(const Instruction& instruction);

struct MatrixShape {
  int m = 16;
  int n = 8;
  int k = 16;
};

/// Of an MMA.
MatrixShape shape_of(const Instruction& instruction);

/// Of a tensor instruction: those of one warp's share of the product.
int multiply_adds(const Instruction& instruction);

struct AddressWidths {
  int base = 1;
  int uniform = 1;
  int descriptor = 2;
};

AddressWidths address_widths(const Instruction& instruction, const Operand& address, int position);

}  // namespace smsp
