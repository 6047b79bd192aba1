#pragma once

#include <functional>
#include <optional>
#include <span>

#include "rigbake/base/files.hpp"

namespace rigbake {

// Work that may crash or hang is done by a second run of the same program.

/// Turns a request into its answer. It must not throw.
using IsolatedWork = std::function<std::string(std::string_view)>;

/// Starts this program again with the arguments `flag` and `seconds`, sends it `request`, and returns its answer.
/// Throws a FileError that says how, if it crashes or needs more than `seconds` of processor time.
[[nodiscard]] std::string run_isolated(const char* flag, std::string_view request, int seconds);

/// The other end, for `main` to call first, with the arguments after the program's name. If they are those that
/// `run_isolated` gives for `flag`, it answers the request and ends the process.
void serve_if_isolated(std::span<const std::string> arguments, const char* flag, const IsolatedWork& work);

// The rest is in process_posix.cpp and process_windows.cpp. process_wasm.cpp has only `program_path`.

/// The running program's file, where the system tells it.
[[nodiscard]] std::optional<Path> program_path();

/// Seconds by the clock. A busy machine may give a child only a small share of the time that passes.
constexpr int kWaitPerProcessorSecond = 20;

struct ChildResult {
    enum class End { answered, crashed, hung };

    End end = End::crashed;
    std::string answer;
};

[[nodiscard]] ChildResult run_child(const char* flag, std::string_view request, int seconds);
[[noreturn]] void be_child(const IsolatedWork& work, int seconds);

}  // namespace rigbake
