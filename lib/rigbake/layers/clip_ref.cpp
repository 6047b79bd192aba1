#include "rigbake/layers/clip_ref.hpp"

#include "rigbake/base/text.hpp"

namespace rigbake {

ResolvedClip resolve_clip(const ClipRef& reference, LayerContext& context) {
    const Motion* other = reference.file ? &context.load(*reference.file) : nullptr;
    const std::vector<Clip>& clips = other != nullptr ? other->clips : context.source_clips;
    const std::string& file = other != nullptr ? other->file : context.character.file;
    std::vector<std::string> names;
    for (const Clip& clip : clips) {
        if (clip.name == reference.name || (reference.name.empty() && clips.size() == 1)) {
            return {other != nullptr ? other->skeleton : context.character.skeleton, clip, file};
        }
        names.push_back(clip.name);
    }
    if (reference.name.empty())
        throw UsageError(fmt::format("{}: {} has {} clips; name one of {}", reference.place, file, clips.size(),
                                     quoted_list(names, 8)));
    throw UsageError(fmt::format("{}: no clip \"{}\" in {}{}", reference.place, reference.name, file,
                                 did_you_mean(reference.name, names)));
}

}  // namespace rigbake
