#include "progress.hpp"

#include <fmt/format.h>

#include "rigbake/base/system.hpp"

namespace rigbake::cli {

void ProgressBar::start(std::size_t total, bool wanted) {
    started_ = std::chrono::steady_clock::now();
    total_ = total;
    enabled_ = wanted && total > 1 && standard_error_is_terminal();
    draw();
}

void ProgressBar::hide() {
    if (enabled_) fmt::print(stderr, "\r\x1b[K");
}

void ProgressBar::advance(bool took_work) {
    ++done_;
    worked_ += took_work ? 1 : 0;
    draw();
}

void ProgressBar::draw() {
    constexpr std::size_t kWidth = 30;
    if (!enabled_ || done_ == total_) return;
    const auto spent =
        std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::steady_clock::now() - started_);
    const std::size_t left = worked_ == 0 ? 0 : (spent.count() * (total_ - done_) / worked_ + 999) / 1000;
    fmt::print(stderr, "[{:<{}}] {}/{}{}", std::string(kWidth * done_ / total_, '#'), kWidth, done_, total_,
               worked_ == 0 ? "" : fmt::format(", {}:{:02} left", left / 60, left % 60));
}

}  // namespace rigbake::cli
