// Fits typed values to a kernel's parameters.
#pragma once

#include <span>

#include "sass/isa/launch.hpp"
#include "sass/isa/program.hpp"
#include "smsp/argument.hpp"

namespace smsp {

/// The value itself, or a tensor map's base. Null for any other.
const arg::Pointer* pointer_in(const arg::Value& value);

/// They come after the arguments that the launch has already. Throws InputError.
void append_arguments(Launch& launch, std::span<const arg::Value> values, const Program& program);

}  // namespace smsp
