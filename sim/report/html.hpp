// Self-contained web pages.
#pragma once

#include <string>
#include <string_view>

#include "report/document.hpp"
#include "smsp/result.hpp"
#include "study/commands/compare.hpp"

namespace smsp {

/// Every view of one run. The result must hold a listing.
std::string to_html(const Result& result, const Timeline& timeline);

std::string to_html(const CaptureResult& capture);
std::string to_html(const Comparison& comparison);
std::string to_html(const CaptureComparison& comparison);

/// A page with nothing but the document.
std::string to_html(std::string_view title, const Document& document);

}  // namespace smsp
