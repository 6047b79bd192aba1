#pragma once

#include "rigbake/layers/context.hpp"
#include "rigbake/layers/partner/partner_touches.hpp"

namespace rigbake {

/// One of two characters who were retargeted from one clip.
struct Partner {
    Actor source;
    LayerContext& context;  ///< Its target's.
    BakedClip& baked;
};

/// Retargeting scales each one's travel by its own legs. This puts both back in the source's world at one scale, and as
/// far apart as lets their arms make the touches with the least change.
void stand_together(const std::array<Partner, 2>& partners, const std::vector<PartnerTouch>& touches,
                    bool match_source);

/// Takes each hand to its place on the other, with the trunk if the arm is too short. What is left is a missed goal of
/// the partner `reporter`.
void keep_touches(const std::array<Partner, 2>& partners, std::vector<PartnerTouch> touches, int reporter);

}  // namespace rigbake
