"""Says in plain words why a visit was refused, and what would help."""

from accessctl.vision.quality import Flaw
from accessctl.vision.scene import FIRST_SECONDS, LATER_SECONDS
from accessctl.visits.life import GREY, LIKE_A_PICTURE
from accessctl.visits.sighting import Background, Mark, Reason
from accessctl.visits.suspicion import ATTACK_SECONDS, LOCKOUT_SECONDS

_NEAR_MISS = 0.75
"""A score of this share of its threshold is more often a member's than a stranger's."""
_AMPLE_SIZE = 80

_ADVICE: dict[str, str] = {
    Reason.MIXED: "The frames of one visit pointed to two different people, so neither was let in. "
    "If it happens again, check that each person's photos show only them.",
    Reason.COVERED: "With both eyes and mouth covered, too little shows to tell people apart. "
    "Ask them to take off either the glasses or the mask.",
    Reason.NO_LIFE: "The face was recognized, but did not show that it was alive, so it may have been a "
    "photo. A member should face the camera and blink, or say a word.",
    Reason.CHALLENGE_FAILED: "The movements that the kiosk asked for were not made in time, so it may have "
    "been a recording. A member should make each one, and then face the camera again.",
    Reason.ATTACK: "The face looked like a photo or a screen, which is refused even if it blinks. If this "
    "was a real person, clean the lens, and light the face evenly and without glare.",
    Reason.AFTER_ATTACK: "A photo or screen had just shown this member's face at this door. For "
    f"{ATTACK_SECONDS / 60:.0f} minutes after that they must both move their head and blink, and after "
    "repeated attacks they must wait that long or use a PIN.",
    Reason.LOCKED_OUT: "The challenge had been failed too often, so this door took no faces for "
    f"{LOCKOUT_SECONDS / 60:.0f} minutes. The entries before this one show whose face was used.",
    Reason.NO_NETWORKS: "The networks that tell a face from a photo or a screen were missing, so a face "
    "alone could not open this door. Run: accessctl model fetch",
    Flaw.TOO_SMALL: "Somebody faced the camera from too far away to be judged. Ask them to come closer, move "
    "the camera, or lower smallest_face. If they were only passing, set the door's zone to leave them out.",
    Flaw.CUT_OFF: "Part of the face was outside the picture. Aim the camera at where people stand.",
    Flaw.TOO_DARK: "The face was too dark to judge. Light the place where people stand.",
    Flaw.TOO_BRIGHT: "The face was too bright to judge. Shade it, or lower the camera's exposure.",
    Flaw.BLURRED: "The face was too blurred to judge. Clean and focus the lens, or add light.",
    Flaw.OBSCURED: "A pattern or shadow lay over the face, so it could not be judged. Clean the lens, and "
    "keep the shadows of blinds or railings off the place where people stand.",
}
_GREY = (
    "The picture had no colour, but the door had not seen its own empty view in it, so it may have been a "
    "grey video. If this camera was in night vision, leave its view empty for "
    f'{LATER_SECONDS / 60:.0f} minutes, or set infrared = "when_grey" for the door.'
)
_OBSTACLES: dict[str, str] = {
    Background.REPLACED: "The face was recognized, but behind it was not what this camera usually sees, "
    "as when a screen covers the lens. If the camera was aimed anew, leave its view empty for "
    f"{LATER_SECONDS / 60:.0f} minutes.",
    Background.STRIPED: "The face was recognized, but faint, even stripes lay on or around it, as on a "
    "screen. If they are those of blinds or a wall, leave the camera's view empty for "
    f"{LATER_SECONDS / 60:.0f} minutes, and the door will know them.",
    Background.FRAMED: "The face was recognized, but inside a frame, as on a phone or a tablet. If that is "
    f"a doorway, leave the camera's view empty for {FIRST_SECONDS:.0f} seconds, and the door will know it.",
    Background.SWAYING: "The face was recognized, but the whole picture moved, as a photo or screen "
    "in a hand does. If this was a real person, fix the camera firmly: a hand-held one cannot be used.",
    LIKE_A_PICTURE: "The face was recognized, but looked too much like paper or a screen for a blink to "
    "help. If this was a real person, clean the lens, and light the face evenly and without glare.",
}
"""Findings in the evidence that keep the door shut whatever the visitor does."""
_BORDER = (
    "There was a frame around the face, as around a photo or on a screen, which is refused even if it "
    "blinks. If the camera looks through a hatch or a window, leave its view empty for "
    f"{LATER_SECONDS / 60:.0f} minutes, and the door will know that frame."
)


def advise(
    reason: str,
    score: float | None,
    threshold: float | None,
    occlusion: str,
    face_size: int | None,
    liveness: str,
) -> str:
    """Empty for a reason that does not come from the camera's evidence."""
    if reason in (Reason.NO_LIFE, Reason.ATTACK) and GREY in liveness:
        return _GREY
    if reason == Reason.ATTACK and Mark.BORDER in liveness and LIKE_A_PICTURE not in liveness:
        return _BORDER
    if reason == Reason.NO_LIFE:
        return next((text for found, text in _OBSTACLES.items() if found in liveness), _ADVICE[reason])
    if reason != Reason.UNKNOWN:
        return _ADVICE.get(reason, "")
    if score is None:
        return "There was nobody to compare the face with. Enroll people first."
    if not threshold:
        finding = "The face was not close enough to anybody enrolled."
    elif score >= threshold:
        finding = "The face matched a member in too few frames, or was about as near to a second member."
    elif score >= _NEAR_MISS * threshold:
        finding = "The face was near to a member's, but not near enough."
    else:
        finding = "The face was not like anybody enrolled."
    if occlusion:
        return f"{finding} If this was a member, ask them to uncover their face."
    if face_size and face_size < _AMPLE_SIZE:
        return f"{finding} It was {face_size} pixels wide. If this was a member, ask them to come closer."
    return f"{finding} If this was a member, take more photos of them at this door, in this light."
