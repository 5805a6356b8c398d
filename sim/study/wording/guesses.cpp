#include "study/wording/guesses.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "support/text.hpp"

namespace smsp {
namespace {

using exec::Assumed;
using exec::Assumption;

constexpr std::size_t kMostAddressesListed = 24;

struct Wording {
  Assumed what;
  std::string_view kind;
  std::string_view sentence;  ///< {0} is the list of instructions, and {1} the address of the first
};

constexpr auto kWordings = std::to_array<Wording>({
    {Assumed::taken, "branch_taken",
     "A branch that depends on loaded data is always taken: {0}; --taken {1}=SHARE changes that"},
    {Assumed::not_taken, "branch_not_taken",
     "A branch that depends on loaded data is never taken: {0}; --taken {1}=SHARE changes that"},
    {Assumed::lanes_differ, "branch_diverges",
     "A branch that compares loaded data with a threshold is taken by half of the lanes: {0}; --taken {1}=SHARE "
     "changes that"},
    {Assumed::trips, "loop_trips",
     "A loop whose exit depends on loaded data runs {2} times: {0}; --trips {1}=N changes that"},
    {Assumed::search_ends, "search_ends",
     "A counted loop is left on loaded data after {3} iterations: {0}; --trips {1}=N changes that"},
    {Assumed::frees_loop, "frees_loop",
     "A branch that depends on loaded data goes the way that lets its loop end: {0}; --taken {1}=SHARE changes that"},
    {Assumed::polled_once, "poll_succeeds",
     "A loop that polls memory or the clock succeeds at once: {0}; --trips {1}=N changes that"},
    {Assumed::no_early_exit, "no_early_exit",
     "A counted loop is not left early on loaded data: {0}; --trips {1}=N changes that"},
    {Assumed::random_data, "random_addresses",
     "Addresses that depend on loaded data are computed from random data, within their buffer: {0}; "
     "--access {1}=coalesced|broadcast|random changes that"},
    {Assumed::guard, "guard",
     "The guard of an access depends on loaded data, which is taken to be ordinary and not zero: {0}"},
    {Assumed::uncontended, "uncontended",
     "A compare-and-swap in shared memory is timed with all warps, but only its retries within a warp are counted: "
     "{0}"},
    {Assumed::case_order, "case_order",
     "The input has no jump tables, so their cases are taken to follow the jump, the last first: {0}"},
    {Assumed::random_case, "random_case", "A switch on loaded data picks its cases by random data: {0}"},
    {Assumed::outside_call, "outside_call", "A call to code that the input lacks returns at once: {0}"},
    {Assumed::trap, "trap", "A guess led to a trap, which ends only the threads that reach it: {0}"},
    {Assumed::texture, "texture",
     "A texture or surface is not described, so its coordinates count texels of the size that is read: {0}"},
    {Assumed::operand, "operand",
     "A time, size, coordinate, mask or barrier that depends on loaded data gets its smallest value: {0}"},
    {Assumed::missing_argument, "missing_argument", "A parameter has no --arg, and is treated as loaded data: {0}"},
    {Assumed::no_semantics, "not_computed", "A result is not computed, and is treated as loaded data: {0}"},
    {Assumed::ticket, "counter_starts_at_zero",
     "A counter or a semaphore whose content is unknown starts at 0: {0}; --arg ptr=@FILE gives its content"},
    {Assumed::mbarrier, "unknown_mbarrier",
     "An mbarrier's address or phase depends on loaded data, so a wait succeeds and an arrival is lost: {0}"},
    {Assumed::tensor_load, "unknown_tensor_load",
     "A tensor map is unknown, so its load brings what its mbarrier expects, hits in L2 and is shared by four SMs: "
     "{0}; "
     "--arg tensormap=TYPE:DIMS:BOX describes one"},
    {Assumed::tensor_store, "unknown_tensor_store",
     "A tensor map is unknown, so its store or prefetch moves nothing: {0}; --arg tensormap=TYPE:DIMS:BOX describes "
     "one"},
    {Assumed::unused_flag, "unused_option",
     "--trips, --taken or --access has no effect, as no loaded data decides there: {0}"},
});

const Wording& wording_of(Assumed what) {
  const auto* found = std::ranges::find(kWordings, what, &Wording::what);
  if (found == kWordings.end()) throw std::logic_error("an assumption has no wording");
  return *found;
}

/// "BRA at 0x10, 0x40, EXIT at 0x90"
std::string instructions_in_words(std::span<const Assumption> alike) {
  std::string text;
  std::string_view opcode;
  for (const Assumption& each : alike.first(std::min(alike.size(), kMostAddressesListed))) {
    const bool is_repeated = std::exchange(opcode, each.opcode) == each.opcode;
    text += fmt::format("{}{}{:#x}", text.empty() ? "" : ", ", is_repeated ? "" : each.opcode + " at ", each.address);
  }
  if (alike.size() > kMostAddressesListed) text += fmt::format(" and {} more", alike.size() - kMostAddressesListed);
  return text;
}

std::string sentence_about(std::span<const Assumption> alike) {
  const Assumption& first = alike.front();
  return fmt::format(fmt::runtime(wording_of(first.what).sentence), instructions_in_words(alike),
                     fmt::format("{:#x}", first.address), exec::kDefaultTrips, grouped(exec::kLongestSearch)) +
         ".";
}

}  // namespace

Guess guess_of(const Assumption& assumption) {
  return {std::string(wording_of(assumption.what).kind), assumption.address, sentence_about({&assumption, 1})};
}

Guess guess_of_too_many_warps(int warps, int registers) {
  return {"warps_do_not_fit", std::nullopt,
          fmt::format("{} warps with {} registers a thread would not fit in a sub-partition; they run as if they did.",
                      warps, registers)};
}

std::vector<std::string> sentences_of(std::span<const Assumption> assumptions) {
  std::vector<std::string> sentences;
  while (!assumptions.empty()) {
    const auto is_alike = [&](const Assumption& other) { return other.what == assumptions.front().what; };
    const std::span alike(assumptions.begin(), std::ranges::find_if_not(assumptions, is_alike));
    sentences.push_back(sentence_about(alike));
    assumptions = assumptions.subspan(alike.size());
  }
  return sentences;
}

std::string warn_of_unbounded(std::span<const Guess> guesses) {
  if (std::ranges::none_of(guesses, &Guess::unbounded)) return "";
  std::vector<std::string> parameters;
  for (const Guess& guess : guesses) {
    if (guess.unbounded && guess.parameter) append_new(parameters, {*guess.parameter});
  }
  if (parameters.empty()) {
    return "The time rests on a guess of how often a loop runs, and could be any longer; the assumptions say how to "
           "correct it. ";
  }
  return fmt::format(
      "The time is a guess, and could be any longer: the data behind {} decides how often a loop runs. Give that "
      "content, as with --arg ptr=@FILE. ",
      listed(parameters));
}

std::string describe_deadlock(const exec::Deadlock& deadlock) {
  std::string causes;
  for (const Assumption& assumption : deadlock.assumptions) {
    if (exec::can_change_barriers(assumption.what)) causes += "\n  " + guess_of(assumption).text;
  }
  const std::string blame = causes.empty() ? "no guess led there, so the kernel would hang on a GPU too"
                                           : "that may follow from a guess:" + causes;
  return fmt::format("{}; {}{}", exec::Deadlock::kCause, blame, deadlock.waits);
}

}  // namespace smsp
