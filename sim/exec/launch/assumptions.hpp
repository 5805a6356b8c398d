// What paths had to assume, by instruction, and how a report words it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "sass/isa/program.hpp"
#include "smsp/guess.hpp"

namespace smsp::exec {

/// Iterations of a loop whose exit depends on data.
inline constexpr std::uint64_t kDefaultTrips = 8;
/// What unknown addresses range over in a buffer whose size is not given.
inline constexpr std::uint64_t kDefaultBufferBytes = std::uint64_t{16} << 20;

enum class Assumed : std::uint8_t {
  taken,
  not_taken,
  lanes_differ,
  trips,
  polled_once,
  no_early_exit,
  random_data,
  guard,
  uncontended,
  case_order,
  random_case,
  outside_call,
  trap,
  texture,
  operand,
  missing_argument,
  no_semantics,
  ticket,
  mbarrier,
  tensor_load,
  tensor_store,
  unused_flag,
};

class Assumptions {
 public:
  explicit Assumptions(std::size_t instructions) : made_(instructions), retracted_(instructions) {}

  void note(std::uint32_t instruction, Assumed what) { made_[instruction] |= bit(what); }
  /// Withdraws an assumption permanently, even if it is noted later or merged in from another run.
  void retract(std::uint32_t instruction, Assumed what) { retracted_[instruction] |= bit(what); }
  [[nodiscard]] bool has(std::uint32_t instruction, Assumed what) const {
    return (made_[instruction] & bit(what)) != 0;
  }
  void merge(const Assumptions& other);

  /// By kind, and then by address.
  [[nodiscard]] std::vector<Guess> list(const Program& program) const;

 private:
  static std::uint32_t bit(Assumed what) { return 1U << static_cast<int>(what); }

  std::vector<std::uint32_t> made_;
  std::vector<std::uint32_t> retracted_;
};

/// Combines the guesses of the untimed run of all blocks with those of the timed runs of a few. The result is sorted
/// and has no duplicates.
std::vector<Guess> merged(Assumptions of_survey, const Program& program, std::span<const Guess> of_runs);

/// A sentence for each kind, with the addresses that it was made for. Guesses with no address keep their own text.
std::vector<std::string> sentences_of(std::span<const Guess> guesses, const Program& program);

/// The first lines of the message about a deadlock, which say whether one of these guesses may be its cause.
std::string describe_deadlock(std::span<const Guess> guesses);

}  // namespace smsp::exec
