#pragma once

#include "rigbake/layers/contact/body_contact.hpp"
#include "rigbake/layers/contact/foot_roll.hpp"

namespace rigbake {

/// The layers of one solve for a clip's contacts. Either may be null.
struct ContactLayers {
    const BodyContactLayer* body = nullptr;
    const FootRoll* feet = nullptr;
    const GroundSettings* ground = nullptr;  ///< The later of theirs that gives one.

    /// Takes the layer in, unless it has to be solved by itself: a second of its kind, or one that is not at full
    /// weight.
    bool add(const BodyContactLayer& layer);
    bool add(const FootRoll& layer);
};

void apply_layer(const ContactLayers& layers, LayerContext& context, BakedClip& baked);

/// The same for feet that `gait` holds somewhere else than the clip has them. Their steps go there.
void move_steps(const FootRoll& settings, Gait gait, LayerContext& context, BakedClip& baked);

}  // namespace rigbake
