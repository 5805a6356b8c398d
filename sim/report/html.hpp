// Self-contained web pages.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "report/document.hpp"
#include "smsp/result.hpp"
#include "study/commands/compare.hpp"
#include "study/commands/sweep.hpp"

namespace smsp {

/// The cycles of a page's timeline, unless the user says which.
inline constexpr std::int64_t kPageCycles = 5'000;

/// Every view of one run. The result must hold a listing.
std::string to_html(const Result& result, const Timeline& timeline);

std::string to_html(const CaptureResult& capture);
std::string to_html(const Sweep& sweep);
std::string to_html(const Comparison& comparison);
std::string to_html(const CaptureComparison& comparison);

/// A page with nothing but the document.
std::string to_html(std::string_view title, const Document& document);

}  // namespace smsp
