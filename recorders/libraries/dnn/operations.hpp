// The operations of a graph that smsp knows, and what a whole graph amounts to.
#pragma once

#include <optional>
#include <string>

#include "libraries/dnn/descriptor.hpp"

namespace smsp::libraries {

/// The attributes of a convolution's pass.
struct ConvolutionPass {
  estimates::Pass pass;
  Op op;
  const char* name;
  Descriptor::Name alpha;
  Descriptor::Name beta;
  Descriptor::Name how;
  Descriptor::Name x;
  Descriptor::Name w;
  Descriptor::Name y;

  [[nodiscard]] Descriptor::Name result() const { return op == Op::convolve ? y : op == Op::convolve_to_data ? x : w; }
};

/// Null for any other operation.
const ConvolutionPass* pass_of(const Descriptor& operation);

/// Attention's forward pass as one operation, which headers before cuDNN 9.13 lack.
namespace sdpa {
inline constexpr auto kType = static_cast<cudnnBackendDescriptorType_t>(41);
inline constexpr auto kQ = static_cast<Descriptor::Name>(2800);
inline constexpr auto kK = static_cast<Descriptor::Name>(2801);
inline constexpr auto kV = static_cast<Descriptor::Name>(2802);
inline constexpr auto kO = static_cast<Descriptor::Name>(2803);
inline constexpr auto kStats = static_cast<Descriptor::Name>(2804);
inline constexpr auto kScale = static_cast<Descriptor::Name>(2805);
}  // namespace sdpa

/// The tensors that an operation writes. Stops the program for an operation that smsp lacks.
std::vector<const Descriptor*> results_of(const Descriptor& operation);

/// Its sizes and strides alone.
Tensor layout_of(const Descriptor& tensor);

struct GraphKind {
  std::string name;
  estimates::Shape shape;
};

/// Stops the program for a graph that is neither a convolution nor attention, since its time is not known.
GraphKind kind_of(const Descriptor::Parts& operations, bool allows_tf32);

}  // namespace smsp::libraries
