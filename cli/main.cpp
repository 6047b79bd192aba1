#include <algorithm>
#include <filesystem>

#include "command_line.hpp"

#ifdef _WIN32
// `main` would get its arguments in the user's code page, which cannot spell every name.
int wmain(int argc, wchar_t** argv) {
    std::vector<std::string> words;
    for (int i = 1; i < argc; ++i) {
        const std::u8string word = std::filesystem::path(argv[i]).u8string();
        words.emplace_back(word.begin(), word.end());
    }
    return rigbake::cli::run(words);
}
#else
int main(int argc, char** argv) {
    return rigbake::cli::run({argv + std::min(argc, 1), argv + argc});
}
#endif
