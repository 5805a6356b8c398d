// Names the state in which each operation of a program finds L2, so that launches with the same name share a duration.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "program/record/identity.hpp"

namespace smsp {

/// The works that have run, each once and the latest last. It forgets all but some dozens.
struct Recent {
  static constexpr std::size_t kMost = 64;

  void note(std::size_t work);
  std::vector<std::size_t> works;
};

class Histories {
 public:
  explicit Histories(double l2_bytes) : flushing_bytes_(2 * l2_bytes) {}

  /// Works are numbered in the order of these calls.
  void add(record::Identity identity) { works_.push_back({std::move(identity)}); }
  [[nodiscard]] const record::Identity& identity(std::size_t work) const { return works_.at(work).identity; }

  /// How much a work of that kind brings into L2.
  void set_bytes(std::size_t work, double bytes) { bytes_[identity(work).kind] = bytes; }
  [[nodiscard]] bool has_bytes(std::size_t work) const { return bytes_.contains(identity(work).kind); }

  /// The fewest of the last works that leave nothing older in L2. Empty if all of them are too little.
  [[nodiscard]] std::span<const std::size_t> flushing_end(std::span<const std::size_t> works) const;

  /// The work runs next. Returns the name of it and of what it finds.
  std::string next(std::size_t work);

 private:
  struct Known {
    record::Identity identity;
    bool has_run = false;
  };

  /// Where `before` alone decides the state, only the kinds count, and which arrays they share with the work.
  [[nodiscard]] std::string name_by_kinds(std::size_t work, std::span<const std::size_t> before) const;
  /// Otherwise the work itself does, with the latest others since it last ran.
  [[nodiscard]] std::string name_by_works(std::size_t work) const;

  double flushing_bytes_;
  std::vector<Known> works_;
  std::map<std::string, double> bytes_;  ///< by kind
  Recent latest_;
};

}  // namespace smsp
