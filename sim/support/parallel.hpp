// Independent work on all cores. There is one pool of threads, oneTBB's, however deeply the calls nest.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>

namespace smsp {

/// Calls `work` for 0 to count - 1, and starts the calls in that order. After a failure no more work starts, and the
/// lowest index's exception is rethrown, so the error is the one that a plain loop would give. The work obeys the
/// caller's CancelOn.
///
/// A thread that waits here takes on work of the calls around this one, so hold no lock that such work may need.
void for_each_index(std::size_t count, const std::function<void(std::size_t)>& work);

/// What a thread frees is kept for that thread alone, so after work that took much memory on many cores most of it lies
/// idle. This hands it back to the system.
void release_freed_memory();

/// How many calls `for_each_index` can make at once.
std::size_t jobs();

/// From now on the process uses at most `jobs` cores, or with no value all that it may run on. Call it while no
/// parallel work runs.
void limit_jobs(std::optional<std::size_t> jobs);

}  // namespace smsp
