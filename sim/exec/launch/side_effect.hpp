// What an instruction does besides computing values: where it sends the warp, and what the model must be told.
#pragma once

#include <optional>

#include "exec/path.hpp"
#include "exec/values/decoder.hpp"

namespace smsp::exec {

inline constexpr std::uint32_t kNowhere = ~std::uint32_t{0};

/// How the lanes of one access share the banks.
struct AccessShape {
  enum class Sharing : std::uint8_t {
    words,     ///< lanes on one word count once
    pairs,     ///< as `words`, and a wide load of shared memory goes twice as fast if neighbours read the same
    none,      ///< lanes on one word are serialised, as in an atomic
    one_wins,  ///< a compare-and-swap, in which one lane of each bank succeeds and the others fail
    matrices,  ///< eight lanes give the 16-byte rows of each matrix
  };

  int bytes = 4;  ///< for each lane
  Sharing sharing = Sharing::words;
};

struct SideEffect {
  enum class Kind : std::uint8_t {
    none,  ///< does not end a step
    plain,
    // Control flow.
    branch,
    branch_together,     ///< all lanes go if one does
    branch_if_diverged,  ///< from the lanes in `operand`
    branch_if_converged,
    branch_by_table,
    call,
    call_outside,  ///< to code that the input lacks
    ret,
    exit,
    trap,
    failed_assertion,
    // Reconvergence. The first three are BSSY, BREAK and BSYNC, and `barrier` is their register.
    convergence_setup,
    convergence_break,
    convergence_sync,
    warp_sync,
    collective,
    block_barrier,
    block_arrive,
    cluster_barrier,
    // Details for the model.
    sleep,
    shuffle,
    constant,
    shared,
    global,
    local,
    generic,
    texture,
    async_copy,
    mbarrier,
    bulk_copy,
    product,       ///< a tcgen05.mma, whose descriptor is `operand`
    commit,        ///< one arrival for the warp; `operand` has the receivers of a multicast
    work_request,  ///< as `commit`, but it pays for the answer that it writes to `destination`
  };

  Kind kind = Kind::none;
  Signal signal = Signal::none;
  bool drops = false;             ///< the arrival is an arrive_drop
  bool reaches_cluster = false;   ///< the mbarrier is in the block that its address names
  bool is_sm80_mbarrier = false;  ///< an mbarrier of before sm_90, or a load that may be polling one
  bool has_tensor_map = false;    ///< at `address`; otherwise a bulk copy has an `amount` in units of 16 bytes
  bool multicasts = false;
  bool pays_pair = false;  ///< the mbarrier's address says which block of each receiver's pair has it
  Condition guard;
  Condition condition;  ///< a branch's second predicate; whether LDGSTS reads; the result of a wait
  Slot barrier = kSink;
  std::uint32_t target = kNowhere;
  Source operand;  ///< a mask, a time, a barrier's number, an index, arrivals, a parity, a copy's last operand, or a
                   ///< texture
  Source amount;   ///< threads or bytes
  AccessShape shape;
  Address address;                                               ///< of a copy, the global one
  Address shared;                                                ///< of cp.async, or of an mbarrier
  Source destination;                                            ///< of a bulk copy into shared memory
  std::array<Source, TensorMap::kMostDimensions> coordinates{};  ///< of a tensor's box, or of a texel
  std::uint8_t real_coordinates = 0;                             ///< so many of a texel's first ones are floats
  std::uint8_t x_unit = 0;                                       ///< in bytes, for a surface

  std::vector<std::uint32_t> cases;  ///< of a jump through a table

  [[nodiscard]] bool steers() const { return kind >= Kind::branch && kind <= Kind::failed_assertion; }
  [[nodiscard]] bool is_direct_branch() const { return kind >= Kind::branch && kind <= Kind::branch_if_converged; }
  [[nodiscard]] bool traps() const { return kind == Kind::trap || kind == Kind::failed_assertion; }
  [[nodiscard]] bool is_conditional() const { return !guard.always() || !condition.always(); }
  [[nodiscard]] bool forks() const { return steers() && (is_conditional() || !cases.empty()); }
  [[nodiscard]] bool is_access() const { return kind >= Kind::shared && kind <= Kind::async_copy; }
};

/// `decoder` must be for the instruction at `index`, with none of its operands taken yet.
SideEffect decode_side_effect(Decoder& decoder, std::uint32_t index, Role role);

}  // namespace smsp::exec
