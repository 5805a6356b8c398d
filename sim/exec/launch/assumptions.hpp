// What paths had to assume, by instruction. study/wording/guesses.cpp puts each kind into words.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sass/isa/program.hpp"

namespace smsp::exec {

/// Iterations of a loop whose exit depends on data.
inline constexpr std::uint64_t kDefaultTrips = 8;
/// A counted loop that data may end early, such as a search of a large table, is left after this many iterations.
inline constexpr std::uint64_t kLongestSearch = 1024;
/// What unknown addresses range over in a buffer whose size is not given.
inline constexpr std::uint64_t kDefaultBufferBytes = std::uint64_t{16} << 20;

/// A report lists them in this order.
enum class Assumed : std::uint8_t {
  taken,
  not_taken,
  lanes_differ,
  trips,
  search_ends,
  frees_loop,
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

/// Whether it can change which barriers a warp comes to, and so cause a deadlock.
bool can_change_barriers(Assumed what);

/// It names its instruction in full, since an error that carries it may outlive the program.
struct Assumption {
  Assumed what = Assumed::taken;
  std::uint32_t instruction = 0;
  std::uint64_t address = 0;
  std::string opcode;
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
  [[nodiscard]] std::vector<Assumption> list(const Program& program) const;

 private:
  static std::uint32_t bit(Assumed what) { return 1U << static_cast<int>(what); }

  std::vector<std::uint32_t> made_;
  std::vector<std::uint32_t> retracted_;
};

}  // namespace smsp::exec
