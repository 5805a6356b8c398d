#include "report/simulation.hpp"

#include "report/chart.hpp"
#include "report/explanation.hpp"
#include "report/launch.hpp"
#include "report/listing.hpp"
#include "report/summary.hpp"

namespace smsp {
namespace {

constexpr std::size_t kAccessesWithoutListing = 5;

}  // namespace

Document report_of(const Result& result, bool with_listing) {
  Document document;
  add_answer(document, result);
  if (result.limits.empty() && !with_listing && !result.timeline) {
    document.aside("--explain ranks what would help, and --listing shows the instructions to blame.");
  }
  add_peaks(document, result);
  add_findings(document, result);
  add_limits(document, result);
  if (with_listing) add_hot_spots(document, result);
  add_bounds(document, result);
  add_memory_levels(document, result);
  add_accesses(document, result, with_listing ? result.accesses.size() : kAccessesWithoutListing);
  add_breakdown(document, result);
  if (with_listing) add_listing(document, result);
  if (result.timeline) add_chart(document, result, *result.timeline);
  add_assumptions(document, result.assumptions);
  return document;
}

}  // namespace smsp
