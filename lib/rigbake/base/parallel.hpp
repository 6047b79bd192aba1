#pragma once

#include <atomic>
#include <functional>

namespace rigbake {

/// The threads that a run may still start. Nested loops share them, so the last large file gets those that the other
/// files no longer need.
struct SpareThreads {
    std::atomic<int> count = 0;
};

/// What the machine has, and at least one.
[[nodiscard]] int core_count();

/// Calls `work` with each index, on this thread and on spare ones. If any throw, the one with the lowest index is
/// thrown again, as it would be on one thread.
void parallel_for(SpareThreads* spare, std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace rigbake
