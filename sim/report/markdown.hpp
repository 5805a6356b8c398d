// A document as GitHub's Markdown, for a comment on a pull request.
#pragma once

#include <string>

#include "report/document.hpp"

namespace smsp {

/// The cells of code columns become code spans, in which a name can neither mention anybody nor be a link or a tag. So
/// the document must keep a user's text to those.
std::string to_markdown(const Document& document);

}  // namespace smsp
