// Threads that meet at an address, or wait for a clock. Each time in microseconds was measured on an H100, unless the
// test says otherwise.
#include "timing/chip/launches.hpp"

namespace smsp {
namespace {

const arg::Pointer kWord;

Approx near_measured(double microseconds) { return Approx(microseconds).epsilon(0.15); }

TEST_CASE("Atomics on one word take as long from one block as from thousands") {
  CHECK(microseconds_of(hard_launch("one_total", 4096, 256, {kWord, kWord})) == near_measured(1840.3));
  CHECK(microseconds_of(hard_launch("add_often", 1, 1024, {kWord, 1024})) == near_measured(1840.4));
}

TEST_CASE("The warps of a block take turns at a word of shared memory") {
  const auto on_words = [](std::int64_t words) {
    return microseconds_of(hard_launch("add_in_shared_memory", 132, 256, {kWord, words, 20}));
  };
  CHECK(on_words(1) == near_measured(169.9));  // on an H200
  CHECK(on_words(32) < on_words(1) / 16);
}

TEST_CASE("A block that polls waits for the one that sets its flag") {
  CHECK(microseconds_of(hard_launch("relay", 1000, 128, {kWord, kWord, 1000})) == near_measured(4109.4));
  CHECK(microseconds_of(hard_launch("relay_by_atomics", 500, 128, {kWord, kWord, 1000})) ==
        near_measured(2148.5));  // on an H200
}

TEST_CASE("Only one thread at a time succeeds with a compare-and-swap") {
  CHECK(microseconds_of(hard_launch("locked", 2000, 32, {kWord, kWord})) == near_measured(5155.6));
  CHECK(microseconds_of(hard_launch("swap_until_equal", 8, 128, {kWord})) == near_measured(346.5));
}

TEST_CASE("Swaps that keep a maximum seldom change their word, and so do not wait for each other") {
  CHECK(microseconds_of(hard_launch("maximum_by_swap", 1024, 128, {kWord})) == near_measured(858.7));
}

TEST_CASE("A lock whose back-off has a maximum is still a lock") {
  // Not measured: each thread holds it for at least a round trip to L2.
  CHECK(microseconds_of(hard_launch("locked_with_back_off", 528, 32, {kWord, kWord})) > 528 * 0.22);
}

TEST_CASE("Stores of single words go at the pace at which L2 takes requests") {
  CHECK(microseconds_of(hard_launch("scatter_words", 1024, 128, {kWord, 1 << 20})) == near_measured(3.0));
}

TEST_CASE("A loop that reads a clock waits for as long as it asks") {
  CHECK(microseconds_of(hard_launch("busy_wait", 1, 32, {2'000'000})) == Approx(1011.0).epsilon(0.01));
  const auto for_timer = [](std::int64_t nanoseconds) {
    return microseconds_of(hard_launch("wait_for_timer", 1, 32, {nanoseconds}));
  };
  CHECK(for_timer(300'000) - for_timer(100'000) == Approx(200).epsilon(0.01));
}

TEST_CASE("Reads of a few lines go at the pace of their slices of L2") {
  const auto among = [](std::int64_t vectors) {
    return microseconds_of(hard_launch("read_same", 20'000, 256, {kWord, kWord, vectors}));
  };
  CHECK(among(1 << 9) > 1.5 * among(1 << 18));
}

}  // namespace
}  // namespace smsp
