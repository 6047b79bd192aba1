#pragma once

#include "rigbake/analyse/body_contacts.hpp"
#include "rigbake/bake/jobs.hpp"

namespace rigbake {

/// What a report says of one clip.
struct ClipSummary {
    std::string name;
    int frames = 0;
    double fps = 0;
    double duration = 0;
    bool calibration_frame = false;
    bool loops = false;
    std::optional<Footsteps> footsteps;
    std::optional<AimResult> aim;
    std::vector<MissedGoal> misses;
    std::vector<BodyTouch> body_contacts;
    Path output;                    ///< Set when each clip has a file of its own.
    std::optional<Verdict> before;  ///< Of `shown_frames` of its source.
    std::optional<Verdict> after;
    std::vector<Finding> added_faults;  ///< Those that the source did not have, and the changes to its performance.
};

/// A reason for `--strict` to fail: an added fault, or a missed goal that is past its limit.
struct Flaw {
    std::string clip;
    std::string kind;  ///< A fault's name, or a `miss_kind`.
    std::string text;
    double size = 0;
    bool is_miss = false;
    bool is_accepted = false;  ///< By a baseline.
};

/// What tells one clip's missed goals apart from one run to the next.
[[nodiscard]] std::string miss_kind(const std::string& layer, const std::string& joint, const std::string& unit);

[[nodiscard]] std::vector<Flaw> flaws_of(const std::vector<ClipSummary>& clips);

/// The frames of its source that a baked clip shows.
[[nodiscard]] Run shown_frames(const Clip& source, const Clip& baked);

[[nodiscard]] ClipSummary summarise(const BakedClip& baked);

// The forms that these take in reports, pages and the cache.
[[nodiscard]] Json clips_json(const std::vector<ClipSummary>& clips);
[[nodiscard]] Json figures_json(const std::vector<Figure>& figures);
[[nodiscard]] Json findings_json(const std::vector<Finding>& findings);
[[nodiscard]] Json vector_json(const Vec3& v);

/// To a millionth, which is finer than anything that is measured, and hides the last bits of a float.
[[nodiscard]] double rounded(double value);

/// Names from files need not be valid UTF-8, and are mended here. An `indent` of -1 gives one line.
[[nodiscard]] std::string json_text(const Json& json, int indent);

/// `held_back`: it was baked, but another input of its merge failed.
enum class Failure { none, config, file, held_back };

struct WrittenFile {
    Path path;
    std::string hash;
};

struct FileResult {
    Job job;
    Failure failure = Failure::none;
    std::string error;
    bool unmatched = false;  ///< It has no clip that --clip selects, so nothing was written.
    bool cached = false;     ///< Its outputs were already as this run would write them.
    std::string reason;      ///< Otherwise, why they were not.
    std::size_t clip_count = 0;
    std::vector<ClipSummary> clips;  ///< Empty when cached, and dropped once the result has been announced.
    std::string clips_text;          ///< The report's JSON for them, when one is asked for.
    std::vector<WrittenFile> written;
    std::vector<bool> layers_used;    ///< One a layer of the config: whether any clip matched it.
    std::vector<bool> patterns_used;  ///< The same for each --clip.
    std::vector<Flaw> flaws;
    Notes notes;
};

}  // namespace rigbake
