#pragma once

#include <chrono>
#include <cstddef>

namespace rigbake::cli {

/// A bar with the time left, on the last line of a terminal. Elsewhere it draws nothing.
class ProgressBar {
public:
    void start(std::size_t total, bool wanted);
    /// Makes room for log lines.
    void hide();
    /// Counts one more file, and draws the bar. Files that took no work say nothing of the time left.
    void advance(bool took_work);

private:
    void draw();

    std::chrono::steady_clock::time_point started_;
    std::size_t total_ = 0;
    std::size_t done_ = 0;
    std::size_t worked_ = 0;
    bool enabled_ = false;
};

}  // namespace rigbake::cli
