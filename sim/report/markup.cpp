#include "report/markup.hpp"

#include <boost/locale/utf.hpp>

namespace smsp {
namespace {

namespace utf = boost::locale::utf;

/// The C0 and C1 controls, and the characters that break a line or set its direction.
bool is_control(utf::code_point code) {
  return code < 0x20 || (code >= 0x7f && code <= 0x9f) || code == 0x61c || code == 0x200e || code == 0x200f ||
         (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

bool is_no_character(utf::code_point code) {
  return code == utf::illegal || code == utf::incomplete || code == 0xfffe || code == 0xffff;
}

std::string made_printable(std::string_view text, bool keep_line_breaks) {
  std::string shown;
  for (const auto* next = text.begin(); next != text.end();) {
    const auto* const first = next;
    const utf::code_point code = utf::utf_traits<char>::decode(next, text.end());
    if (is_no_character(code)) {
      shown += "\ufffd";
      next = first + 1;
    } else if (is_control(code) && !(keep_line_breaks && code == '\n')) {
      shown += ' ';
    } else {
      shown.append(first, next);
    }
  }
  return shown;
}

}  // namespace

std::string printable(std::string_view text) { return made_printable(text, false); }

std::string printable_lines(std::string_view text) { return made_printable(text, true); }

std::string escaped(std::string_view text) {
  std::string markup;
  for (const char letter : printable(text)) {
    switch (letter) {
      case '&': markup += "&amp;"; break;
      case '<': markup += "&lt;"; break;
      case '>': markup += "&gt;"; break;
      case '"': markup += "&quot;"; break;
      case '\'': markup += "&#39;"; break;
      default: markup += letter;
    }
  }
  return markup;
}

}  // namespace smsp
