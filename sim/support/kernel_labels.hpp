// Names for kernels that fit a row of a table. A library's templates have names of thousands of characters, in which
// the function itself says the least: all of CUTLASS's kernels are one device_kernel.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace smsp {

/// The function's own name, or that of the operation which it merely wraps: "GemmUniversal", or
/// "vectorized_elementwise_kernel<FillFunctor>". `name` is demangled, if a demangler would take it. The result has at
/// most `most` characters.
std::string kernel_label(std::string_view name, std::size_t most);

/// A label for each name. Kernels that would share one also get the first words in which they differ, as in
/// "reduce<512>" and "reduce<128>", so two labels are equal only if their names are.
std::vector<std::string> kernel_labels(std::span<const std::string> names, std::size_t most);

/// For a heading: the whole name if it is short, and else its label.
std::string kernel_title(std::string_view name);

}  // namespace smsp
