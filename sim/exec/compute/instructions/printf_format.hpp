// The text of a kernel's printf().
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace smsp::exec::computing {

struct PrintfArguments {
  /// The bits of the next argument, which has 4 or 8 bytes.
  std::function<std::uint64_t(int bytes)> next;
  /// The string at a device address, up to a length.
  std::function<std::string(std::uint64_t address, std::size_t most)> text_at;
};

/// A conversion that CUDA does not document, such as %n, is printed as it stands.
std::string printf_format(std::string_view format, const PrintfArguments& arguments);

}  // namespace smsp::exec::computing
