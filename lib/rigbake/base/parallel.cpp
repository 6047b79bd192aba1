#include "rigbake/base/parallel.hpp"

#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "rigbake/base/memory_files.hpp"

namespace rigbake {
namespace {

bool borrow_thread(SpareThreads& spare) {
    for (int count = spare.count; count > 0;) {
        if (spare.count.compare_exchange_weak(count, count - 1)) return true;
    }
    return false;
}

}  // namespace

int core_count() {
    return std::max(static_cast<int>(std::thread::hardware_concurrency()), 1);
}

void parallel_for(SpareThreads* spare, std::size_t count, const std::function<void(std::size_t)>& work) {
    std::atomic<std::size_t> next = 0;
    std::mutex mutex;
    std::size_t failed_at = count;
    std::exception_ptr failure;
    const auto work_on_next = [&] {
        const std::size_t index = next++;
        if (index >= count) return false;
        try {
            work(index);
        } catch (...) {
            const std::lock_guard lock(mutex);
            next = count;
            if (index < failed_at) failure = std::current_exception();
            failed_at = std::min(failed_at, index);
        }
        return true;
    };
    std::vector<std::thread> helpers;
    do {
        while (spare != nullptr && next + helpers.size() + 1 < count && borrow_thread(*spare)) {
            try {
                helpers.emplace_back([&, places = current_places()] {
                    const FileScope scope(places);
                    while (work_on_next()) {
                    }
                    ++spare->count;
                });
            } catch (const std::system_error&) {
                break;  // The system has no more threads, so the work goes on with fewer.
            }
        }
    } while (work_on_next());
    // This thread only waits from here on, so another may take its place.
    if (!helpers.empty()) ++spare->count;
    for (std::thread& helper : helpers) helper.join();
    if (!helpers.empty()) --spare->count;
    if (failure) std::rethrow_exception(failure);
}

}  // namespace rigbake
