// Keeps a user's text as text on a terminal, and in HTML and SVG.
#pragma once

#include <string>
#include <string_view>

namespace smsp {

/// Valid UTF-8 that can neither drive a terminal nor reorder a line. Control characters become spaces, and bytes that
/// are not UTF-8 become U+FFFD.
std::string printable(std::string_view text);

/// The same, but it keeps its line breaks.
std::string printable_lines(std::string_view text);

/// Printable, and safe both between tags and inside a quoted attribute.
std::string escaped(std::string_view text);

}  // namespace smsp
