// The lines that a texture or surface instruction touches. A filter's other texels are left out, since they lie beside
// the nearest one, and the neighbouring lanes read them anyway.
#pragma once

#include "exec/launch/execution.hpp"

namespace smsp::exec {

void describe_texels(Execution& execution, const StepEnd& stop, const Registers& registers, Step& step);

}  // namespace smsp::exec
