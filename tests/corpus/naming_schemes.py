"""One person, rigged as each well-known tool would: its names, its hierarchy and its helper bones."""

from typing import Callable

from creatures import Creature, Point

HIPS, WAIST, RIBS, CHEST = (0, 1, 0), (0, 1.1, 0), (0, 1.22, 0), (0, 1.34, 0)
NECK, THROAT, HEAD, CROWN, CROTCH = (0, 1.5, 0), (0, 1.55, 0), (0, 1.6, 0), (0, 1.8, 0), (0, 0.9, 0)
COLLAR, SHOULDER, BICEPS, ELBOW = (0.03, 1.45, 0), (0.2, 1.42, 0), (0.34, 1.42, -0.005), (0.48, 1.42, -0.01)
ULNA, WRIST, PALM = (0.61, 1.42, -0.005), (0.74, 1.42, 0), (0.8, 1.42, 0)
HIP, THIGH, KNEE, CALF = (0.1, 0.95, 0), (0.1, 0.73, 0.005), (0.1, 0.51, 0.01), (0.1, 0.3, 0.005)
ANKLE, ARCH, BALL, TIP = (0.1, 0.08, 0), (0.1, 0.05, 0.02), (0.1, 0.02, 0.14), (0.1, 0.02, 0.21)
ORIGIN, EYE, PUPIL = (0, 0, 0), (0.03, 1.68, 0.07), (0.03, 1.68, 0.09)
ARM, LEG = (COLLAR, SHOULDER, ELBOW, WRIST, PALM), (HIP, KNEE, ANKLE, BALL, TIP)

# The joints that must move alike, whatever they are called.
LANDMARKS = {
    "head": HEAD, "left_upper_arm": SHOULDER, "left_lower_arm": ELBOW, "left_hand": WRIST,
    "left_upper_leg": HIP, "left_lower_leg": KNEE, "left_foot": ANKLE, "left_toes": BALL,
}


def finger(index: int) -> list[Point]:
    """The thumb is 0. Its bone in the palm, three joints and the tip."""
    if index == 0:
        return [(0.75 + 0.025 * i, 1.41, 0.01 + 0.02 * i) for i in range(5)]
    return [(x, 1.42, 0.05 - 0.02 * index) for x in (0.76, 0.83, 0.87, 0.895, 0.915)]


def with_fingers(rig: Creature, hand: str, joint: str, words: str, palm: str = "", digits: str = "123") -> Creature:
    for index, word in enumerate(words.split()):
        names = [palm.format(word)] if palm and index > 0 else []
        points = finger(index)[0 if names else 1:]
        rig.chain(hand, ",".join(names + [joint.format(word, digit) for digit in digits]), *points)
    return rig


def metahuman() -> Creature:
    rig = (
        Creature(("l", "r"))
        .chain("", "~root,pelvis,spine_01,spine_02,spine_03,spine_04,spine_05,neck_01,neck_02,head",
               ORIGIN, HIPS, (0, 1.04, 0), WAIST, (0, 1.16, 0), RIBS, CHEST, NECK, THROAT, HEAD, CROWN)
        .chain("head", "~FACIAL_C_FacialRoot", HEAD)
        .chain("spine_05", "clavicle_@,upperarm_@,lowerarm_@,hand_@", *ARM)
        .chain("clavicle_@", "clavicle_scap_@", (0.1, 1.4, -0.06), (0.1, 1.35, -0.06))
        .chain("upperarm_@", "upperarm_twist_01_@,upperarm_twistCor_01_@", BICEPS, (0.35, 1.42, 0), ELBOW)
        .chain("lowerarm_@", "lowerarm_twist_01_@", ULNA, WRIST)
        .chain("hand_@", "wrist_inner_@", (0.74, 1.4, 0), PALM)
        .chain("pelvis", "thigh_@,calf_@,foot_@,ball_@", *LEG)
        .chain("calf_@", "~calf_correctiveRoot_@,calf_knee_@", KNEE, (0.1, 0.51, 0.05), CALF)
        .chain("foot_@", "ankle_fwd_@", (0.1, 0.1, 0.04), ARCH)
        .chain("ball_@", "bigtoe_01_@", (0.08, 0.02, 0.16), TIP)
    )
    with_fingers(rig, "hand_@", "{}_0{}_@", "thumb index middle ring pinky", "{}_metacarpal_@")
    # Correctives that come before the next joint of their finger.
    later = {name: rig.bones.pop(name) for name in list(rig.bones) if name[:8] in ("index_02", "index_03")}
    rig.chain("index_01_@", "index_01_half_@", finger(1)[1], finger(1)[2]).bones.update(later)
    return rig.chain("index_03_@", "index_03_bulge_@", (0.9, 1.41, 0.03), finger(1)[4])


def genesis_8() -> Creature:
    rig = (
        Creature(("l", "r"))
        .chain("", "~hip,abdomenLower,abdomenUpper,chestLower,chestUpper,neckLower,neckUpper,head",
               HIPS, (0, 1.02, 0), WAIST, RIBS, CHEST, NECK, THROAT, HEAD, CROWN)
        .chain("hip", "pelvis", (0, 1.02, 0), CROTCH)
        .chain("chestUpper", "@Collar,@ShldrBend,@ShldrTwist,@ForearmBend,@ForearmTwist,@Hand",
               COLLAR, SHOULDER, BICEPS, ELBOW, ULNA, WRIST, PALM)
        .chain("pelvis", "@ThighBend,@ThighTwist,@Shin,@Foot,@Metatarsals,@Toe,@BigToe",
               HIP, THIGH, KNEE, ANKLE, ARCH, BALL, (0.09, 0.02, 0.17), TIP)
    )
    return with_fingers(rig, "@Hand", "@{}{}", "Thumb Index Mid Ring Pinky")


def genesis_9() -> Creature:
    rig = (
        Creature(("l", "r"))
        .chain("", "~hip,spine1,spine2,spine3,spine4,neck1,neck2,head",
               HIPS, (0, 1.02, 0), WAIST, RIBS, CHEST, NECK, THROAT, HEAD, CROWN)
        .chain("hip", "pelvis", (0, 1.02, 0), CROTCH)
        .chain("spine4", "@_shoulder,~@_upperarm,~@_forearm,@_hand", *ARM)
        .chain("@_upperarm", "@_upperarmtwist1", SHOULDER, BICEPS)
        .chain("@_upperarm", "@_upperarmtwist2", BICEPS, ELBOW)
        .chain("@_forearm", "@_forearmtwist1", ELBOW, ULNA).chain("@_forearm", "@_forearmtwist2", ULNA, WRIST)
        .chain("pelvis", "~@_thigh,@_shin,@_foot,@_toes", *LEG)
        .chain("@_thigh", "@_thightwist1", HIP, THIGH).chain("@_thigh", "@_thightwist2", THIGH, KNEE)
        .chain("@_foot", "@_metatarsal", ARCH, BALL)
    )
    return with_fingers(rig, "@_hand", "@_{}{}", "thumb index mid ring pinky", "@_{}metacarpal")


def cat() -> Creature:
    rig = (
        Creature()
        .chain("", "CATRigHub001,CATRigSpine1,CATRigSpine2,CATRigHub002,CATRigSpine,CATRigHub003",
               HIPS, WAIST, RIBS, CHEST, NECK, HEAD, CROWN)
        .chain("CATRigHub002", "CATRig@ArmCollarbone,CATRig@Arm1,CATRig@Arm21,CATRig@Arm22,CATRig@ArmPalm",
               COLLAR, SHOULDER, ELBOW, ULNA, WRIST, PALM)
        .chain("CATRigHub001", "CATRig@Leg1,CATRig@Leg2,CATRig@LegAnkle,CATRig@LegDigit11", *LEG)
        .chain("", "~CATRig@LegPlatform", (0.1, 0, 0.05))
    )
    return with_fingers(rig, "CATRig@ArmPalm", "CATRig@ArmDigit{}{}", "5 4 3 2 1")


def valve() -> Creature:
    rig = (
        Creature()
        .chain("", "Pelvis,Spine,Spine1,Spine2,Spine4,Neck1,Head1",
               HIPS, (0, 1.05, 0), WAIST, RIBS, CHEST, NECK, HEAD, CROWN)
        .chain("Spine4", "@_Clavicle,@_UpperArm,@_Forearm", *ARM[:4])
        .chain("@_UpperArm", "@_Shoulder", (0.23, 1.42, 0), BICEPS).chain("@_UpperArm", "@_Elbow", ELBOW, ULNA)
        .chain("@_Forearm", "@_Ulna", ULNA, WRIST).chain("@_Forearm", "@_Wrist", WRIST, PALM)
        .chain("@_Forearm", "@_Hand", WRIST, PALM)
        .chain("Pelvis", "@_Thigh,@_Calf,@_Foot,@_Toe0", *LEG).chain("@_Thigh", "@_Knee", KNEE, CALF)
    )
    for i in range(5):
        rig.chain("@_Hand", f"@_Finger{i},@_Finger{i}1,@_Finger{i}2", *finger(i)[1:])
    prefix = "ValveBiped.Bip01_"
    rig.bones = {prefix + name: (above and prefix + above, *line) for name, (above, *line) in rig.bones.items()}
    return rig


def auto_rig_pro() -> Creature:
    """As it is rigged and not as it exports: each limb's bones are halves that hang from the trajectory."""
    rig = (
        Creature(("l", "r"))
        .chain("", "~c_pos,~c_traj,~c_root_master.x,root.x", ORIGIN, ORIGIN, HIPS, HIPS, CROTCH)
        .chain("c_root_master.x", "spine_01.x,spine_02.x,spine_03.x,neck.x,head.x",
               HIPS, RIBS, CHEST, NECK, HEAD, CROWN)
        .chain("spine_03.x", "shoulder.@,c_arm_twist_offset.@", COLLAR, SHOULDER, BICEPS)
        .chain("c_traj", "arm_stretch.@", BICEPS, ELBOW)
        .chain("c_traj", "forearm_stretch.@,forearm_twist.@,hand.@", ELBOW, ULNA, WRIST, PALM)
        .chain("c_root_master.x", "thigh_twist.@", HIP, THIGH).chain("c_traj", "thigh_stretch.@", THIGH, KNEE)
        .chain("c_traj", "leg_stretch.@,leg_twist.@,foot.@,toes_01.@", KNEE, CALF, ANKLE, BALL, TIP)
        .chain("", "~c_foot_ik.@", ANKLE)
    )
    return with_fingers(rig, "hand.@", "c_{}{}.@", "thumb index middle ring pinky", "c_{}1_base.@")


def mmd() -> Creature:
    """The skin of the legs is on their D bones."""
    rig = (
        Creature(("左", "右"))
        .chain("", "~全ての親,~センター,~グルーブ,~腰,上半身,上半身2,首,頭",
               ORIGIN, (0, 0.7, 0), (0, 0.72, 0), HIPS, WAIST, RIBS, NECK, HEAD, CROWN)
        .chain("腰", "下半身", WAIST, CROTCH).chain("頭", "@目", EYE, PUPIL)
        .chain("上半身2", "~@肩P,@肩,~@肩C,@腕,@腕捩,@ひじ,@手捩,@手首",
               COLLAR, COLLAR, SHOULDER, SHOULDER, BICEPS, ELBOW, ULNA, WRIST, PALM)
        .chain("下半身", "~腰キャンセル@,~@足,~@ひざ,~@足首,~@つま先", HIP, HIP, KNEE, ANKLE, TIP)
        .chain("腰キャンセル@", "@足D,@ひざD,@足首D,@足先EX", *LEG)
        .chain("全ての親", "~@足IK親,~@足ＩＫ,~@つま先ＩＫ", (0.1, 0, 0), ANKLE, TIP)
    )
    return with_fingers(rig, "@手首", "@{}{}", "親指 人指 中指 薬指 小指", digits="１２３")


def smpl_x() -> Creature:
    rig = (
        Creature(("left", "right"))
        .chain("", "~root,pelvis,spine1,spine2,spine3,neck,head", ORIGIN, HIPS, WAIST, RIBS, CHEST, NECK, HEAD, CROWN)
        .chain("head", "@_eye_smplhf", EYE, PUPIL)
        .chain("spine3", "@_collar,@_shoulder,@_elbow,@_wrist", *ARM)
        .chain("pelvis", "@_hip,@_knee,@_ankle,@_foot", *LEG)
    )
    return with_fingers(rig, "@_wrist", "@_{}{}", "thumb index middle ring pinky")


SCHEMES: list[Callable[[], Creature]] = [smpl_x, metahuman, genesis_8, genesis_9, cat, valve, auto_rig_pro, mmd]
