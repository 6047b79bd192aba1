#include "rigbake/base/system.hpp"

#include <fstream>
#include <future>
#include <thread>

#include "rigbake/base/process.hpp"
#include "support.hpp"

namespace rigbake {
namespace {

TEST(System, AFolderLockWaitsForOtherHoldersAndLeavesNothing) {
    using Mode = FolderLock::Mode;
    const Path folder = scratch("");
    std::future<bool> writer;
    {
        const FolderLock first(folder, Mode::shared);
        EXPECT_TRUE(first.held() && FolderLock(folder, Mode::shared).held());
        EXPECT_FALSE(FolderLock(folder, Mode::exclusive_if_free).held());
        writer = std::async(std::launch::async, [&] { return FolderLock(folder, Mode::exclusive).held(); });
        EXPECT_EQ(writer.wait_for(std::chrono::milliseconds(100)), std::future_status::timeout);
    }
    EXPECT_TRUE(writer.get());
    EXPECT_TRUE(FolderLock(folder, Mode::exclusive_if_free).held());
    EXPECT_TRUE(std::filesystem::is_empty(folder));
}

TEST(System, AnInterruptionWaitsForTheWriteInHandAndStartsNoOther) {
    EXPECT_THROW(static_cast<void>(run_isolated("--interrupt", path_text(scratch("")), 5)), FileError);
    EXPECT_EQ(read_file(scratch("begun")), "whole");
    EXPECT_FALSE(is_file(scratch("next")));
}

TEST(System, AFileThatIsOpenForAMomentIsStillReplaced) {
    std::ifstream reader(write_scratch("a", "old"));
    const std::future<void> closer = std::async(std::launch::async, [&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        reader.close();
    });
    EXPECT_EQ(read_file(write_scratch("a", "new")), "new");
}

TEST(System, AThreadsObjectsAreWholeWhenTheyAreDestroyed) {
    thread_local int mark = 0;
    static int mark_at_the_end = 0;
    struct Witness {
        ~Witness() { mark_at_the_end = mark; }
    };
    std::thread([] {
        mark = 7;
        [[maybe_unused]] thread_local const Witness witness;
    }).join();
    EXPECT_EQ(mark_at_the_end, 7);
}

}  // namespace
}  // namespace rigbake
