#include "exec/launch/assumptions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace smsp::exec {
namespace {

constexpr int kMostListed = 24;

struct Wording {
  Assumed what;
  std::string_view kind;
  std::string_view sentence;  ///< {0} is the list of places, and {1} the first of them
  bool steers = false;        ///< it can change which barriers a warp comes to
};

constexpr auto kWordings = std::to_array<Wording>({
    {Assumed::taken, "branch_taken",
     "A branch that depends on loaded data is always taken: {0}; --taken {1}=SHARE changes that", true},
    {Assumed::not_taken, "branch_not_taken",
     "A branch that depends on loaded data is never taken: {0}; --taken {1}=SHARE changes that", true},
    {Assumed::lanes_differ, "branch_diverges",
     "A branch that compares loaded data with a threshold is taken by half of the lanes: {0}; --taken {1}=SHARE "
     "changes that"},
    {Assumed::trips, "loop_trips",
     "A loop whose exit depends on loaded data runs {2} times: {0}; --trips {1}=N changes that", true},
    {Assumed::polled_once, "poll_succeeds",
     "A loop that polls memory or the clock succeeds at once: {0}; --trips {1}=N changes that"},
    {Assumed::no_early_exit, "no_early_exit",
     "A counted loop is not left early on loaded data: {0}; --trips {1}=N changes that", true},
    {Assumed::random_data, "random_addresses",
     "Addresses that depend on loaded data are computed from random data, within their buffer: {0}; "
     "--access {1}=coalesced|broadcast|random changes that"},
    {Assumed::guard, "guard",
     "The guard of an access depends on loaded data, which is taken to be ordinary and not zero: {0}"},
    {Assumed::uncontended, "uncontended",
     "A compare-and-swap in shared memory fails only against lanes of its own warp: {0}"},
    {Assumed::case_order, "case_order",
     "The input has no jump tables, so their cases are taken to follow the jump, the last first: {0}", true},
    {Assumed::random_case, "random_case", "A switch on loaded data picks its cases by random data: {0}", true},
    {Assumed::outside_call, "outside_call", "A call to code that the input lacks returns at once: {0}", true},
    {Assumed::trap, "trap", "A guess led to a trap, which ends only the threads that reach it: {0}", true},
    {Assumed::texture, "texture", "A texture or surface access is coalesced and hits in L1: {0}"},
    {Assumed::operand, "operand",
     "A time, size, coordinate, mask or barrier that depends on loaded data gets its smallest value: {0}", true},
    {Assumed::missing_argument, "missing_argument", "A parameter has no --arg, and is treated as loaded data: {0}"},
    {Assumed::no_semantics, "not_computed", "A result is not computed, and is treated as loaded data: {0}"},
    {Assumed::ticket, "counter_starts_at_zero",
     "A counter or a semaphore whose content is unknown starts at 0: {0}; --arg ptr=@FILE gives its content"},
    {Assumed::mbarrier, "unknown_mbarrier",
     "An mbarrier's address or phase depends on loaded data, so a wait succeeds and an arrival is lost: {0}", true},
    {Assumed::tensor_load, "unknown_tensor_load",
     "A tensor map is unknown, so its load brings what its mbarrier expects, hits in L2 and is shared by four SMs: "
     "{0}; "
     "--arg tensormap=TYPE:DIMS:BOX describes one",
     true},
    {Assumed::tensor_store, "unknown_tensor_store",
     "A tensor map is unknown, so its store or prefetch moves nothing: {0}; --arg tensormap=TYPE:DIMS:BOX describes "
     "one"},
    {Assumed::unused_flag, "unused_option",
     "--trips, --taken or --access has no effect, as no loaded data decides there: {0}"},
});

const Wording* wording_of(const Guess& guess) {
  const auto* found = std::ranges::find(kWordings, guess.kind, &Wording::kind);
  return found == kWordings.end() ? nullptr : found;
}

std::string worded(const Wording& wording, std::string_view places, std::uint64_t first) {
  return fmt::format(fmt::runtime(wording.sentence), places, fmt::format("{:#x}", first), kDefaultTrips) + ".";
}

/// "BRA at 0x10, 0x40, EXIT at 0x90"
std::string places_of(std::span<const Guess> guesses, const Program& program) {
  std::string places;
  std::string_view opcode;
  for (const Guess& guess : guesses.first(std::min<std::size_t>(guesses.size(), kMostListed))) {
    const std::string& own = std::ranges::find(program.instructions, *guess.address, &Instruction::address)->opcode;
    places += places.empty() ? "" : ", ";
    places += fmt::format("{}{:#x}", std::exchange(opcode, own) == own ? "" : own + " at ", *guess.address);
  }
  return guesses.size() > kMostListed ? fmt::format("{} and {} more", places, guesses.size() - kMostListed) : places;
}

}  // namespace

void Assumptions::merge(const Assumptions& other) {
  for (std::size_t index = 0; index < made_.size(); ++index) {
    made_[index] |= other.made_[index];
    retracted_[index] |= other.retracted_[index];
  }
}

std::vector<Guess> Assumptions::list(const Program& program) const {
  std::vector<Guess> guesses;
  for (const Wording& wording : kWordings) {
    for (std::size_t index = 0; index < made_.size(); ++index) {
      if ((made_[index] & ~retracted_[index] & bit(wording.what)) == 0) continue;
      const Instruction& at = program.instructions[index];
      guesses.push_back({std::string(wording.kind), at.address,
                         worded(wording, fmt::format("{} at {:#x}", at.opcode, at.address), at.address)});
    }
  }
  return guesses;
}

std::vector<Guess> merged(Assumptions of_survey, const Program& program, std::span<const Guess> of_runs) {
  for (const Guess& guess : of_runs) {
    const auto at = std::ranges::find(program.instructions, *guess.address, &Instruction::address);
    of_survey.note(at - program.instructions.begin(), wording_of(guess)->what);
  }
  return of_survey.list(program);
}

std::vector<std::string> sentences_of(std::span<const Guess> guesses, const Program& program) {
  std::vector<std::string> sentences;
  while (!guesses.empty()) {
    const Guess& first = guesses.front();
    const Wording* wording = wording_of(first);
    const auto end = std::ranges::find_if(guesses, [&](const Guess& guess) { return guess.kind != first.kind; });
    const auto alike = guesses.first(wording != nullptr ? end - guesses.begin() : 1);
    sentences.push_back(wording != nullptr ? worded(*wording, places_of(alike, program), *first.address) : first.text);
    guesses = guesses.subspan(alike.size());
  }
  return sentences;
}

std::string describe_deadlock(std::span<const Guess> guesses) {
  std::string causes;
  for (const Guess& guess : guesses) {
    if (const Wording* wording = wording_of(guess); wording != nullptr && wording->steers)
      causes += "\n  " + guess.text;
  }
  const std::string_view deadlock = "the warps wait for each other, and none can go on";
  if (causes.empty()) return fmt::format("{}; no guess led there, so the kernel would hang on a GPU too", deadlock);
  return fmt::format("{}; that may follow from a guess:{}", deadlock, causes);
}

}  // namespace smsp::exec
