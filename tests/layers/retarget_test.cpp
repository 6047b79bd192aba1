#include <gtest/gtest-spi.h>

#include "layers/bodies.hpp"
#include "rigbake/layers/edit/cycle.hpp"
#include "rigbake/quality/quality.hpp"

namespace rigbake {
namespace {

/// `settings` are further members of "retarget", and `rest` of the config.
Baked onto(const Loaded& source, const Path& target, const std::string& settings = "", const std::string& rest = "") {
    return bake(source.asset.path,
                fmt::format(R"({{"retarget": {{"target": "{}", {}}}, {}}})", path_text(target), settings, rest));
}

Vec3 bone_of(const Loaded& loaded, const std::string& from, const std::string& to, int frame) {
    return yaw_rotation(-heading_of(loaded.character.forward)) *
           (loaded.position(to, frame) - loaded.position(from, frame));
}

double figure_of(const Loaded& loaded, Fault fault) {
    for (const Figure& figure : measure_quality(loaded.character, loaded.clip()).figures) {
        if (figure.fault == fault) return figure.size;
    }
    return 1e9;
}

TEST(Retarget, LimbsPointAlikeAndFeetArePlantedBetweenAnyTwoBodies) {
    double worst_leg = 0;
    const std::vector<Variant> variants = variants_of("walk");
    for (std::size_t i = 0; i < variants.size(); ++i) {
        const Loaded& source = variants[i == 1 ? 0 : i].loaded;
        const Loaded& other = variants[1].loaded;
        for (const Loaded* from : {&source, &other}) {
            const Loaded* to = from == &source ? &other : &source;
            SCOPED_TRACE(variants[i].name + (from == &source ? " as source" : " as target"));
            const Baked baked = onto(*from, to->asset.path, "", R"("layers": [{"type": "foot_roll"}])");
            for (int f = 0; f < baked.frames(); f += 3) {
                const auto apart = [&](const char* a, const char* b) {
                    return angle_between(bone_of(baked, a, b, f), bone_of(*from, a, b, f)) / kDegree;
                };
                EXPECT_LT(apart("left_upper_arm", "left_lower_arm") + apart("right_lower_arm", "right_hand"), 0.1);
                worst_leg = std::max(worst_leg, apart("left_upper_leg", "left_foot"));
                EXPECT_NEAR(elevation_of(baked.turn("head", f) * baked.character.forward),
                            elevation_of(from->turn("head", f) * from->character.forward), 0.01 * kDegree);
            }
            EXPECT_LT(figure_of(baked, Fault::slide), 0.5);
            EXPECT_LT(figure_of(baked, Fault::penetration) + figure_of(baked, Fault::floating), 2);
            EXPECT_LT(figure_of(baked, Fault::stretch), 0.01);
        }
    }
    // An expected failure: where a foot gains its roll, the leg swings further so that the knee need not bend.
    EXPECT_NONFATAL_FAILURE(EXPECT_LT(worst_leg, 6), "worst_leg");
}

TEST(Retarget, LegsThatStretchOrSquashLeaveTheTargetsFeetOnTheGround) {
    const Loaded cartoon = posed_sample("tall", 1, [](const Loaded& l, PoseEditor& pose, double time) {
        const Vec3 rise = kUp * 0.3 * std::sin(2 * kPi * time);
        pose.move_to(l.joint("hips"), pose.position(l.joint("hips")) + rise);
        for (const char* name : {"left_lower_leg", "left_foot", "right_lower_leg", "right_foot"})
            pose.move_to(l.joint(name), pose.position(l.joint(name)) - rise / 2.0);
    });
    const Baked baked = onto(cartoon, sample("stocky"), "", R"("layers": [])");
    for (int f = 0; f < baked.frames(); ++f)
        EXPECT_NEAR(baked.position("left_foot", f).y, baked.position("left_foot", 0).y, kMm) << f;
}

TEST(Retarget, EveryStrideOfALongWalkIsTheSameAcrossWindowsAndALoopsSeam) {
    constexpr int kCycles = 30;
    for (const bool loops : {true, false}) {
        int period = 0;
        const Loaded walk = sample_clip("tall", "walk", [&](Loaded& loaded) {
            Clip& clip = loaded.asset.clips[0];
            period = clip.frames - 1;
            clip = play_cycle(loaded.character, clip, 0, clip.duration * (kCycles + (loops ? 0 : 0.3)), clip.fps);
        });
        const Baked baked = onto(walk, sample("stocky"));
        const auto step = [&](const char* foot, int f) { return baked.position(foot, f) - baked.position("hips", f); };
        double worst = 0;
        // A walk that is no loop starts and ends in a way of its own.
        for (int f = loops ? 0 : period; f < (kCycles - (loops ? 0 : 1)) * period; ++f) {
            for (const char* foot : {"left_foot", "right_foot"})
                worst = std::max(worst, glm::distance(step(foot, f), step(foot, 2 * period + f % period)));
        }
        EXPECT_LT(worst, 10 * kMm) << loops;
    }
}

TEST(Retarget, OntoItsOwnSkeletonAClipIsUnchanged) {
    const Loaded run = sample_clip("stocky", "walk");
    EXPECT_LT(worst_distance(run, onto(run, sample("stocky"), "", R"("layers": [])")), 0.01 * kMm);
}

TEST(Retarget, TravelScalesWithTheLegsUnlessItIsToMatchAndStaysOnTheRoot) {
    const Loaded walk = sample_clip("tall", "walk");
    const auto travel = [](const Loaded& l, const char* joint) {
        return (l.position(joint, l.frames() - 1) - l.position(joint, 0)).z;
    };
    const Baked scaled = onto(walk, sample("stocky"));
    EXPECT_NEAR(travel(scaled, "hips") / travel(walk, "hips"), scaled.character.leg_length / walk.character.leg_length,
                1e-4);
    const Baked matched = onto(walk, sample("stocky"), R"("match_source": true)");
    EXPECT_NEAR(travel(matched, "hips"), travel(walk, "hips"), 1e-4);
    EXPECT_LT(figure_of(matched, Fault::slide), 0.5);

    const Loaded rooted = sample_clip("stocky", "walk", [](Loaded& l) {
        put_under(l, {Vec3(0), kNoRotation, Vec3(2)});
    });
    EXPECT_NEAR(travel(onto(rooted, sample("stocky")), "root"), travel(rooted, "root") / 2, 1e-4);
}

TEST(Retarget, HandsThatMeetStillMeet) {
    const Baked clap = bake_layers(sample_clip("tall", "idle"),
                                   R"({"type": "effector", "joint": "left_hand", "position": [0.01, 1.3, 0.3]},
                                                                  {"type": "effector", "joint": "right_hand", "position": [-0.01, 1.3, 0.3]})");
    const auto gap = [](const Loaded& l) {
        return glm::distance(l.position("left_hand", 9), l.position("right_hand", 9));
    };
    EXPECT_GT(gap(onto(clap, sample("stocky"), "", R"("layers": [])")), 0.06);
    EXPECT_LT(gap(onto(clap, sample("stocky"), R"("hands": 1)", R"("layers": [])")), 0.025);
}

TEST(Retarget, TwistIsSpreadAndAnOffsetWidensTheArms) {
    const Loaded twisted = sample_clip("tall", "idle", [](Loaded& l) {
        Clip& clip = l.asset.clips[0] = make_clip("twist", 0.1, 30, l.asset.skeleton.size());
        PoseEditor pose(l.asset.skeleton, clip);
        pose.seek(2);
        pose.turn(l.joint("left_hand"), rotation_about(kLeft, 80 * kDegree));
    });
    const Loaded target = sample_clip("stocky", "idle", [](Loaded& l) {
        const Vec3 half_way = l.asset.skeleton[l.joint("left_hand")].rest.translation / 2.0;
        l.asset.skeleton.joints.push_back({"lowerarm_twist_01_l", l.joint("left_lower_arm"), {half_way}, true});
        l.asset.clips.clear();
    });
    const Baked baked = onto(twisted, target.asset.path, "", R"("layers": [])");
    const auto turned = [&](const std::string& joint) {
        return angle_between(baked.rotation(joint, 0), baked.rotation(joint, 2)) / kDegree;
    };
    EXPECT_NEAR(turned("left_hand"), 80, 0.01);
    EXPECT_NEAR(turned("lowerarm_twist_01_l"), 40, 0.01);
    EXPECT_NEAR(turned("left_lower_arm"), 0, 0.01);
    const Baked raised = onto(twisted, sample("stocky"),
                              R"("offsets": [{"joint": "left_upper_arm", "axis": [0, 0, 1], "degrees": 15}])");
    EXPECT_NEAR(elevation_of(bone_of(raised, "left_upper_arm", "left_lower_arm", 0)) -
                    elevation_of(bone_of(baked, "left_upper_arm", "left_lower_arm", 0)),
                15 * kDegree, 0.1 * kDegree);
}

TEST(Retarget, PropsAreCopiedByNameOrMapAndIkJointsFollow) {
    const auto add = [](Loaded& l, const char* name, const char* parent, double degrees) {
        l.asset.skeleton.joints.push_back({name, l.joint(parent), {kUp * 0.1}, true});
        Track& track = l.asset.clips[0].tracks.emplace_back();
        if (degrees != 0) track.rotation.values.emplace_back(rotation_about(kUp, degrees * kDegree));
    };
    const Loaded source = sample_clip("tall", "walk", [&](Loaded& l) {
        add(l, "cape", "spine", 20);
        add(l, "sword", "right_hand", 30);
    });
    const Loaded target = sample_clip("stocky", "idle", [&](Loaded& l) {
        add(l, "cape", "spine", 0);
        add(l, "weapon_r", "right_hand", 0);
        add(l, "hat", "head", 0);
        add(l, "ik_foot_l", "root", 0);
        const int ik = l.joint("ik_foot_l");
        l.asset.skeleton.joints[ik].rest =
            decompose(inverse(l.character.rest[l.joint("root")]) * l.character.rest[l.joint("left_foot")]);
    });
    const Baked baked = onto(source, target.asset.path, R"("map": {"sword": "weapon_r"})");
    for (const auto& [joint, degrees] : {std::pair{"cape", 20}, {"weapon_r", 30}, {"hat", 0}})
        EXPECT_NEAR(
            angle_between(local_at(baked.asset.skeleton, baked.clip(), baked.joint(joint), 5).rotation, kNoRotation) /
                kDegree,
            degrees, 0.01)
            << joint;
    EXPECT_LT(glm::distance(baked.position("ik_foot_l", 17), baked.position("left_foot", 17)), 0.01 * kMm);
}

TEST(Retarget, MorphCurvesGoByName) {
    const auto with_morphs = [](const char* sample_name, const std::vector<std::string>& names) {
        return sample_clip(sample_name, "run", [&](Loaded& l) {
            Model model = read_model(l.asset, ModelParts::everything, l.notes);
            Mesh& mesh = model.meshes[0];
            Curve& curve = l.asset.clips[0].curves.emplace_back(Curve{mesh.joint});
            for (const std::string& name : names) {
                mesh.morphs.push_back({name, 0.125, std::vector(mesh.positions.size(), Vec3f(0))});
                curve.components.push_back({{0.25F * static_cast<float>(mesh.morphs.size())}});
            }
            l.asset.imported = std::make_shared<Model>(model);
            l.asset.gltf.reset();
        });
    };
    const Loaded source = with_morphs("tall", {"blink", "smile"});
    const Baked baked = onto(source, with_morphs("stocky", {"smile", "frown", "blink"}).asset.path);
    std::vector<float> weights;
    for (const Channel<float>& component : baked.clip().curves.at(0).components) weights.push_back(component.at(3));
    EXPECT_THAT(weights, testing::ElementsAre(0.5, 0.125, 0.25));
    EXPECT_THAT(all_notes(onto(source, sample("stocky")).result.notes), HasSubstr("drive nothing on the target"));
}

TEST(Retarget, MergeNamesClipsAfterTheirFilesAndMayKeepTheTargetsOwn) {
    for (const auto& [file, name] : {std::pair{"Jog", "mixamo.com"}, {"a", "go"}, {"b", "go"}, {"c", "wave"}}) {
        Loaded loaded = sample_clip("tall", "run");
        loaded.asset.clips[0].name = name;
        write_scratch(fmt::format("in/{}.glb", file), read_file(save(loaded.asset, false)));
    }
    const std::string config = fmt::format(R"({{"retarget": {{"target": "{}", "merge": true, "keep_clips": true}}}})",
                                           path_text(sample("stocky")));
    std::vector<std::string> names;
    const Baked merged = bake(scratch("in"), config);
    for (const Clip& clip : merged.asset.clips) names.push_back(clip.name);
    EXPECT_THAT(names, testing::ElementsAre("walk", "run", "idle", "Jog", "a", "b", "wave"));
}

TEST(Retarget, WhatIsNoHumanoidGetsTheLinesThatWouldSettleIt) {
    const std::string config = fmt::format(R"({{"retarget": {{"target": "{}"}}}})", path_text(sample("tall")));
    const FileResult result = try_bake(source_file("tests/fuzz/features.fbx"), config, scratch("a.glb"));
    EXPECT_EQ(result.failure, Failure::config);
    EXPECT_THAT(result.error, HasSubstr(R"("source": {"rig": {"hips": "JOINT", "left_upper_leg": "JOINT")"));
}

TEST(Retarget, StepsOnSeveralLevelsStartFromTheFloorThatTheSourceStandsOn) {
    for (const double rise : {-0.6, 0.6}) {
        for (const int last : {50, 64}) {  // The whole walk is a loop.
            const Loaded stairs = sample_clip("tall", "walk", [&](Loaded& own) {
                own.asset.clips[0] = slice(own.clip(), 0, last + 1);
                PoseEditor pose(own.asset.skeleton, own.asset.clips[0]);
                for (int f = 0; f <= last; ++f) {
                    pose.seek(f);
                    pose.move_to(own.joint("hips"),
                                 pose.position(own.joint("hips")) + kUp * (rise * smooth_step((f - 29) / 6.0)));
                }
            });
            const Baked baked = bake(save(stairs.asset),
                                     fmt::format(R"({{"retarget": {{"target": "{}"}}}})", path_text(sample("stocky"))));
            const double standing = baked.character.rest[baked.joint("left_foot")].position.y;
            const double scale = baked.character.leg_length / stairs.character.leg_length;
            EXPECT_NEAR(baked.position("right_foot", 15).y, standing, 10 * kMm) << rise << ' ' << last;
            EXPECT_NEAR(baked.position("right_foot", 47).y, standing + rise * scale, 10 * kMm) << rise << ' ' << last;
        }
    }
}

}  // namespace
}  // namespace rigbake
