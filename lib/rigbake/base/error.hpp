#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>
#include "rigbake/base/files.hpp"

namespace rigbake {

/// The command line or the config is wrong. Exit code 2. One problem a line.
struct UsageError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// A file could not be read, baked or written. Exit code 3.
struct FileError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Throws a FileError. Readers give the place and the mend; `read_asset` puts the file's name in front.
template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> text, Args&&... args) {
    throw FileError(fmt::format(text, std::forward<Args>(args)...));
}

enum class Severity { detail, note, warning };

struct Note {
    Severity severity = Severity::note;
    std::string text;
};

/// What the library has to say about one file. It never prints: the caller does.
struct Notes {
    std::vector<Note> list;
    std::vector<std::string> consulted;  ///< The other files that were read or looked for, which the result depends on.

    void consult(const Path& file) {
        if (std::find(consulted.begin(), consulted.end(), path_text(file)) == consulted.end())
            consulted.push_back(path_text(file));
    }
    void append(const Notes& other) {
        for (const Note& note : other.list) add(note.severity, note.text);
        for (const std::string& file : other.consulted) consult(path_from_bytes(file));
    }
    [[nodiscard]] std::vector<std::string> warnings() const {
        std::vector<std::string> texts;
        for (const Note& note : list) {
            if (note.severity == Severity::warning) texts.push_back(note.text);
        }
        return texts;
    }

    /// A text that is already in the list is not added again.
    void add(Severity severity, std::string text) {
        for (const Note& known : list) {
            if (known.text == text) return;
        }
        list.push_back({severity, std::move(text)});
    }
    template <class... Args>
    void detail(fmt::format_string<Args...> text, Args&&... args) {
        add(Severity::detail, fmt::format(text, std::forward<Args>(args)...));
    }
    template <class... Args>
    void note(fmt::format_string<Args...> text, Args&&... args) {
        add(Severity::note, fmt::format(text, std::forward<Args>(args)...));
    }
    template <class... Args>
    void warn(fmt::format_string<Args...> text, Args&&... args) {
        add(Severity::warning, fmt::format(text, std::forward<Args>(args)...));
    }
};

}  // namespace rigbake
