"""Who is enrolled and who is a stranger: half of the people each way, then galleries of each size."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from accessctl.bench.door.outcomes import Outcomes, Templates, try_galleries
from accessctl.config.recognition import RecognitionSettings
from accessctl.errors import UserError
from accessctl.progress import Progress, unwatched
from accessctl.recognition.model import Model, built_in_model
from accessctl.site.sources import in_parallel, sources_in
from accessctl.training.photo_sets import face_in
from accessctl.training.trials import Trials

GALLERY_SIZES = (1, 2, 5, 25, 1000)
LONE_AMONG = 25

_MAX_GALLERIES = 50
_MIN_FILL = 0.99  # Of 1,000 photos a few have no usable face.


@dataclass(frozen=True)
class Result:
    set: str
    condition: str
    stages: dict[str, Outcomes]
    """The cascade built up a stage at a time. The last is what the door runs."""
    sizes: dict[int, Outcomes]
    lone_member: Outcomes | None
    """Each person in turn among fillers, so that no other member shares their camera or outfit."""

    def row(self) -> dict[str, Any]:
        return {
            "set": self.set,
            "condition": self.condition,
            **list(self.stages.values())[-1].figures(),
            "ablation": [{"stage": stage, **own.figures()} for stage, own in self.stages.items()],
            "galleries": [{"people": size, **own.figures()} for size, own in self.sizes.items()],
            "lone_member": self.lone_member and {"people": LONE_AMONG, **self.lone_member.figures()},
        }


def measure(
    name: str, trials: Trials, model: Model, settings: RecognitionSettings, fillers: Templates
) -> Result:
    """The people at even places are enrolled, then those at odd places, and the outcomes are pooled."""
    people = sorted(trials.enrolled)
    if not people:
        raise UserError(f"No usable face was found among the photos to enroll in {name}.")
    halves = [half for half in (people[::2], people[1::2]) if half]
    plain = trials.without_embedding()
    built_in = built_in_model() if model.embedding else model
    stages = {
        "primary": try_galleries(built_in, None, plain, halves),
        "with fallback": try_galleries(built_in, settings, plain, halves),
    }
    if model.embedding:
        stages["with embedding, no fallback"] = try_galleries(model, None, trials, halves)
        stages["with embedding"] = try_galleries(model, settings, trials, halves)
    sizes = {}
    for size in GALLERY_SIZES:
        if size < len(people):
            starts = range(0, len(people) - size + 1, size)[:_MAX_GALLERIES]
            sizes[size] = try_galleries(model, settings, trials, [people[at : at + size] for at in starts])
        elif len(fillers) >= _MIN_FILL * (wanted := size - len(halves[0])):
            sizes[size] = try_galleries(
                model, settings, trials, halves, dict(islice(fillers.items(), wanted))
            )
    lone_member = None
    if len(fillers) >= LONE_AMONG:
        others = dict(islice(fillers.items(), LONE_AMONG - 1))
        lone_member = try_galleries(
            model, settings, trials, [[one] for one in people[:_MAX_GALLERIES]], others
        )
    return Result(name, trials.condition, stages, sizes, lone_member)


def read_fillers(folder: Path, model: Model, progress: Progress = unwatched) -> Templates:
    """Each photo stands for one more member. They must show different people, and none of the set's."""
    photos = sources_in([folder])[: max(GALLERY_SIZES)]
    templates = in_parallel(lambda photo: (face := face_in(photo)) and model.template(face), photos)
    fillers = {}
    for number, template in enumerate(templates, 1):
        if template:
            fillers[f"/filler {number}"] = [template]
        progress(number, len(photos))
    if not fillers:
        raise UserError(f"No usable face was found in {folder}.")
    return fillers
