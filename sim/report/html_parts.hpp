// The pieces of which the web pages are made. Each returns markup, in which all of a user's text is escaped.
#pragma once

#include <span>
#include <string>

#include "report/document.hpp"
#include "smsp/result.hpp"

namespace smsp {

/// Each heading opens a section.
std::string sections_of(const Document& document);

/// `attributes` go into each row's tag, if there are any.
std::string table_html(const Table& table, std::span<const std::string> attributes = {});

/// `body` is markup.
std::string section_html(std::string_view attributes, std::string_view heading, std::string_view body);

std::string timeline_section(const Result& result, const Timeline& timeline);

/// The source lines beside the instructions, with a search box.
std::string source_section(const Result& result, const KernelResult& kernel);

struct NamedResult {
  std::string name;
  const Result* result = nullptr;
};

// Each of these is empty for a result that lacks what it draws.

/// The roofs are those of the first launch that has arithmetic.
std::string roofline_section(std::span<const NamedResult> launches);
std::string memory_section(const Result& result);
std::string blocks_section(const Result& result);
/// Marks the cycles of the timeline.
std::string overview_section(const Result& result, const Timeline& timeline);

}  // namespace smsp
