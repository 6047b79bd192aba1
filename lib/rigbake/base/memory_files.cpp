#include "rigbake/base/memory_files.hpp"

#include "rigbake/base/error.hpp"

namespace rigbake {
namespace {

thread_local const FilePlaces* innermost_places = nullptr;

}  // namespace

void MemoryFiles::add(const Path& path, std::string bytes) {
    const std::lock_guard lock(mutex_);
    files_.insert({path.lexically_normal(), std::move(bytes)});
}

const std::string* MemoryFiles::find(const Path& path) {
    const Path name = path.lexically_normal();
    const std::lock_guard lock(mutex_);
    auto file = files_.find(name);
    if (file == files_.end()) {
        try {
            file = files_.emplace(name, read_ ? read_(path_text(name)) : std::nullopt).first;
        } catch (const std::exception& error) {
            fail("{}: cannot read it: {}", path_text(name), error.what());
        }
    }
    return file->second ? &*file->second : nullptr;
}

FileScope::FileScope(FilePlaces places) : places_(std::move(places)), outer_(innermost_places) {
    innermost_places = &places_;
}

FileScope::~FileScope() {
    innermost_places = outer_;
}

FilePlaces current_places() {
    return innermost_places != nullptr ? *innermost_places : FilePlaces();
}

std::shared_ptr<MemoryFiles> memory_of(const Path& path) {
    if (innermost_places == nullptr) return nullptr;
    const auto input = innermost_places->inputs.find(path);
    return input != innermost_places->inputs.end() ? input->second : innermost_places->others;
}

}  // namespace rigbake
