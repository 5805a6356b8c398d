// The table of a capture's launches.
#pragma once

#include "report/document.hpp"
#include "study/whole_capture.hpp"

namespace smsp {

Document report_of(const CaptureResult& capture);

/// at::native::reduce_kernel<512, ...>(Arguments) becomes reduce_kernel. The result has at most `most` characters.
std::string short_kernel_name(std::string_view demangled, std::size_t most);

}  // namespace smsp
