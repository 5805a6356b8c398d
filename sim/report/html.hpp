// Self-contained web pages.
#pragma once

#include <string>

#include "report/document.hpp"
#include "smsp/result.hpp"
#include "study/commands/compare.hpp"

namespace smsp {

/// Every view of one run. The result must hold a listing.
std::string to_html(const Result& result, const Timeline& timeline);

std::string to_html(const CaptureResult& capture);
std::string to_html(const Comparison& comparison);
std::string to_html(const CaptureComparison& comparison);

}  // namespace smsp
