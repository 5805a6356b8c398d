// The distinct operations of a program, and what they leave in L2 as they run. Launches that differ only in where their
// arrays lie, or in data that is never read, share one survey. Nothing is surveyed before a launch's time depends on
// it.
#pragma once

#include <deque>
#include <exception>
#include <map>
#include <span>

#include "program/record/identity.hpp"
#include "timing/chip/grid.hpp"

namespace smsp {

class Repertoire {
 public:
  Repertoire(const Arch& arch, bool every_block) : arch_(arch), every_block_(every_block), l2_(arch) {}

  /// Works are numbered in the order of these calls.
  std::size_t add(record::Work work, record::Identity identity);
  [[nodiscard]] const record::Work& work(std::size_t number) const { return works_.at(number).work; }
  [[nodiscard]] const record::Identity& identity(std::size_t work) const { return works_.at(work).identity; }
  [[nodiscard]] bool is_launch(std::size_t number) const {
    return std::holds_alternative<record::KernelWork>(work(number));
  }
  /// The work that stands for all of its kind.
  [[nodiscard]] std::size_t first_of_kind(std::size_t work) const { return works_.at(work).kind->first; }

  /// Surveys those launches that lack it, on all cores.
  void survey(std::span<const std::size_t> works);
  /// Why the launch cannot be executed, if a survey has shown that.
  [[nodiscard]] std::exception_ptr failure(std::size_t work) const { return works_.at(work).kind->failure; }
  /// That of the first of its kind. Null after a failure.
  std::shared_ptr<const grid::Grid> grid_of(std::size_t work);
  /// Keeps memory bounded. The grids that were used longest ago have to be surveyed again.
  void forget_old_grids();

  /// How much a work brings into L2. That of a launch is known once it has been surveyed, or set.
  [[nodiscard]] std::optional<double> bytes(std::size_t work) const { return works_.at(work).kind->bytes; }
  void set_bytes(std::size_t work, double bytes) { works_.at(work).kind->bytes = bytes; }
  /// So many bytes leave nothing older in L2.
  [[nodiscard]] double flushing_bytes() const { return 2 * static_cast<double>(arch_.memory.l2_bytes); }

  /// The work runs next, and nobody asks what it finds. That costs nothing yet.
  void pass_over(std::size_t work);
  /// The launch, which has a grid, runs next. `before` is the one that it follows, if any.
  grid::Conditions run(std::size_t work, const grid::Grid* before, bool cold_code);

 private:
  struct Kind {
    std::size_t first = 0;
    std::shared_ptr<const grid::Grid> grid;
    std::exception_ptr failure;
    std::optional<double> bytes;
    std::uint64_t last_use = 0;
    std::vector<std::uint64_t> bytes_read;  ///< by its survey, of each buffer that has content
  };
  struct Known {
    record::Work work;
    record::Identity identity;
    Kind* kind = nullptr;
    std::uint64_t passed_at = 0;
  };

  void make_grid(Kind& kind) const;
  void make_grids(std::vector<Kind*> kinds) const;
  [[nodiscard]] bool reads_the_same(std::size_t work, const Kind& surveyed) const;
  [[nodiscard]] std::vector<grid::Move> moves_of(std::size_t work) const;
  void leave_in_l2(std::size_t work);
  void catch_up_l2();

  const Arch& arch_;
  bool every_block_;
  std::deque<Known> works_;
  std::map<std::string, Kind> kinds_;
  std::map<std::string, Kind*> by_outline_;  ///< the first of each that was surveyed
  grid::L2Cache l2_;
  std::map<std::uint64_t, std::size_t> not_in_l2_;  ///< each work that was passed over, by when that last happened
  std::uint64_t turn_ = 0;
};

}  // namespace smsp
