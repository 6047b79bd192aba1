"""The two mannequins: their proportions, colours, joint names and bone axes."""

from dataclasses import dataclass

Colour = tuple[float, float, float]


@dataclass(frozen=True)
class Figure:
    """Lengths are metres."""

    name: str
    ankle: float  # Its height.
    shin: float
    thigh: float
    torso: float  # From the hip joints to the base of the neck.
    neck: float
    head: float  # From the chin to the crown.
    hip_width: float  # From the middle to a hip joint.
    shoulder_width: float
    upper_arm: float
    lower_arm: float
    foot: float  # From heel to toe.
    girth: float  # Of trunk and limbs, against a slim adult's.
    belly: float
    arm_drop_deg: float  # In the rest pose: 0 is a T.
    bone_axis: int  # The axis of each joint that runs along its bone.
    has_root: bool
    has_twist_joints: bool
    names: dict[str, str]  # By part. {Side} and {s} stand for "Left" and "l".
    colours: dict[str, Colour]

    @property
    def leg(self) -> float:
        return self.thigh + self.shin

    @property
    def hip_height(self) -> float:
        return self.ankle + self.leg


TALL = Figure(
    name="tall",
    ankle=0.08,
    shin=0.43,
    thigh=0.44,
    torso=0.55,
    neck=0.10,
    head=0.235,
    hip_width=0.09,
    shoulder_width=0.185,
    upper_arm=0.29,
    lower_arm=0.26,
    foot=0.27,
    girth=1.0,
    belly=0.0,
    arm_drop_deg=0,
    bone_axis=1,
    has_root=False,
    has_twist_joints=False,
    names={
        "hips": "Hips",
        "spine1": "Spine",
        "spine2": "Spine1",
        "chest": "Spine2",
        "neck": "Neck",
        "head": "Head",
        "eye": "{Side}Eye",
        "shoulder": "{Side}Shoulder",
        "upper_arm": "{Side}Arm",
        "lower_arm": "{Side}ForeArm",
        "hand": "{Side}Hand",
        "upper_leg": "{Side}UpLeg",
        "lower_leg": "{Side}Leg",
        "foot": "{Side}Foot",
        "toes": "{Side}ToeBase",
    },
    colours={
        "skin": (0.72, 0.46, 0.32),
        "shirt": (0.04, 0.30, 0.42),
        "trousers": (0.06, 0.07, 0.11),
        "shoes": (0.80, 0.30, 0.06),
        "hair": (0.05, 0.025, 0.015),
        "white": (0.9, 0.9, 0.88),
    },
)

STOCKY = Figure(
    name="stocky",
    ankle=0.075,
    shin=0.27,
    thigh=0.29,
    torso=0.50,
    neck=0.075,
    head=0.26,
    hip_width=0.105,
    shoulder_width=0.21,
    upper_arm=0.24,
    lower_arm=0.22,
    foot=0.25,
    girth=1.25,
    belly=0.035,
    arm_drop_deg=45,
    bone_axis=0,
    has_root=True,
    has_twist_joints=True,
    names={
        "root": "root",
        "hips": "pelvis",
        "spine1": "spine_01",
        "spine2": "spine_02",
        "chest": "spine_03",
        "neck": "neck_01",
        "head": "head",
        "eye": "eye_{s}",
        "shoulder": "clavicle_{s}",
        "upper_arm": "upperarm_{s}",
        "arm_twist": "upperarm_twist_01_{s}",
        "lower_arm": "lowerarm_{s}",
        "hand": "hand_{s}",
        "upper_leg": "thigh_{s}",
        "leg_twist": "thigh_twist_01_{s}",
        "lower_leg": "calf_{s}",
        "foot": "foot_{s}",
        "toes": "ball_{s}",
    },
    colours={
        "skin": (0.36, 0.19, 0.11),
        "shirt": (0.75, 0.48, 0.05),
        "trousers": (0.10, 0.16, 0.07),
        "shoes": (0.16, 0.06, 0.03),
        "hair": (0.015, 0.012, 0.012),
        "white": (0.9, 0.9, 0.88),
    },
)
