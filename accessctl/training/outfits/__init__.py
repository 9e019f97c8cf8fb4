"""Things that a stranger may share with a member, drawn in the same place on every face.

The block features are trained on none of these drawings but the covers and the glasses.
"""

from collections.abc import Callable, Mapping

from numpy.random import Generator

from accessctl.training.outfits import camera, light, worn
from accessctl.vision.disguises import draw_glasses, draw_mask, draw_scarf, draw_sunglasses
from accessctl.vision.face import Face
from accessctl.vision.frame import Image

Outfit = Callable[[Face, Generator], Image]
"""Returns a changed copy of the face's picture. The same seed gives the same outfit on anybody."""

_COVERS = {"scarf": draw_scarf, "mask": draw_mask, "sunglasses": draw_sunglasses}
_COMMON = {
    "pair of glasses": draw_glasses,
    "hood": worn.hood,
    "helmet": worn.helmet,
    "tight crop": camera.tight_crop,
    "shadow of blinds": light.blinds,
    "fence": camera.fence,
    "lens dirt": camera.lens_dirt,
    "caption": camera.caption,
    "face paint": worn.face_paint,
    "compression": camera.compression,
}

OUTFITS: Mapping[str, Outfit] = {**_COVERS, **_COMMON}
"""A site's calibration is fitted with these."""

ADAPTATION_OUTFITS: Mapping[str, Outfit] = {
    **_COMMON,
    "hat": worn.hat,
    "pair of goggles": worn.goggles,
    "plaster": worn.plaster,
    "dappled light": light.dappled_light,
    "cracked glass": camera.cracked_glass,
    "pixelation": camera.pixelation,
    "wig": worn.wig,
    "tattoo": worn.tattoo,
    "condensation": camera.condensation,
    "flicker": light.flicker,
    "fisheye": camera.fisheye,
}
"""SFace's adaptation learns to undo these."""

CALIBRATION_OUTFITS: Mapping[str, Outfit] = {
    **_COVERS,
    **ADAPTATION_OUTFITS,
    "hairnet": worn.hairnet,
    "visor": worn.visor,
    "headset": worn.headset,
    "glare": light.glare,
    "rain": camera.rain,
    "sensor noise": camera.sensor_noise,
    "headscarf": worn.headscarf,
    "eye patch": worn.eye_patch,
    "costume": worn.costume,
    "reflection": light.reflection,
    "motion blur": camera.motion_blur,
    "set of winter clothes": worn.winter_clothes,
    "welding cap": worn.welding_cap,
    "veil": worn.veil,
    "oxygen tube": worn.oxygen_tube,
    "neon light": light.neon_light,
    "oversharpening": camera.oversharpening,
    "squeeze": camera.squeeze,
    "stage make-up": worn.stage_make_up,
    "pair of novelty glasses": worn.novelty_glasses,
}
"""The shipped calibration is fitted with these. Some are new to the model, as a stranger's may be."""
