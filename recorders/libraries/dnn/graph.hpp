// Turns a graph of cuDNN's operations into a recipe.
#pragma once

#include "libraries/dnn/descriptor.hpp"

namespace smsp::libraries {

/// `pointers` is the variant pack.
void queue_graph(const Descriptor::Parts& operations, const Descriptor& pointers, bool allows_tf32,
                 cudaStream_t stream);

}  // namespace smsp::libraries
