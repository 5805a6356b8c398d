// Tells apart the arrays that share an allocation, as PyTorch's tensors do, with no more than a quick look at each
// launch. That proves nothing, so it serves only timing, and only in a pool or where the exact answer would cost a
// whole model.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "program/device/memory.hpp"
#include "program/device/span.hpp"

namespace smsp::device {

class LikelyArrays {
 public:
  LikelyArrays(const Arch& arch, Host& host) : arch_(arch), host_(host) {}

  Ranges read_by(const Call& call, const Range& allocation) { return used_by(call, allocation, false); }

  /// What the part holds, if no waiting launch writes outside its own arrays.
  Contents contents_of(const Allocation& allocation, const Range& part);
  void forget_answers() { answers_.clear(); }

 private:
  using Arrays = std::map<std::uint64_t, ArrayUse>;  ///< by their starts

  /// At each pointer among the parameters. Launches of one kind share the look.
  const Arrays& arrays_of(const Call& call);
  /// An array whose end is not known reaches to the next.
  Ranges used_by(const Call& call, const Range& region, bool to_write);

  /// What a part held just after a launch that has yet to run.
  struct Answer {
    std::uint64_t after = 0;  ///< the order of that launch
    Range part;
    Contents contents;
  };

  const Arch& arch_;
  Host& host_;
  /// By the part's start. Without them each repeat of a launch would look back over all the others.
  std::unordered_map<std::uint64_t, Answer> answers_;
  std::unordered_map<std::string, std::vector<ArrayUse>> by_kind_;
  std::unordered_map<Digest, Arrays> by_call_;
};

}  // namespace smsp::device
