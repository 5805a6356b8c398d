// The pieces of which the web pages are made. Each returns markup, in which all of a user's text is escaped.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "report/document.hpp"
#include "smsp/result.hpp"
#include "study/commands/whole_capture.hpp"

namespace smsp {

/// Each heading opens a section. Where a page has several runs, `scope` starts the ids and the links of each.
std::string sections_of(const Document& document, std::string_view scope = "");

/// `attributes` go into each row's tag, if there are any.
std::string table_html(const Table& table, std::string_view scope, std::span<const std::string> attributes = {});

/// `body` is markup.
std::string section_html(std::string_view attributes, std::string_view heading, std::string_view body);

std::string timeline_section(const Result& result, const Timeline& timeline);

/// The source lines beside the instructions of the kernel with that index, with a search box.
std::string source_section(const Result& result, std::size_t index, std::string_view scope = "");

struct NamedResult {
  std::string name;
  const Result* result = nullptr;
};

// Each of these is empty for a result that lacks what it draws.

std::string roofline_section(std::span<const NamedResult> launches);
std::string memory_section(const Result& result);
std::string blocks_section(const Result& result);
std::string streams_section(const CaptureResult& capture);
/// Marks the cycles of the timeline.
std::string overview_section(const Result& result, const Timeline& timeline);

}  // namespace smsp
