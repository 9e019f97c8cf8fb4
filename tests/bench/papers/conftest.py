"""Databases in their makers' layouts, filled with a texture for each person."""

import cv2
import numpy as np
import pytest

from tests.cli.conftest import cli  # noqa: F401


def picture(person, number, size):
    own = np.random.default_rng(person).uniform(40, 200, (14, 12))
    variation = np.random.default_rng([person, number]).normal(0, 4, own.shape)
    return cv2.resize(own + variation, size, interpolation=cv2.INTER_CUBIC).clip(0, 255).astype(np.uint8)


def save(path, image):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix.lower(), image)[1].tobytes())


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """Four people of AR and of Yale B, and all of ORL."""
    root = tmp_path_factory.mktemp("collection") / "faces" / "papers"
    for person, name in enumerate(["m-001", "M-002", "w-001", "W-027"]):
        for number in range(1, 27):
            face = picture(person, number, (120, 165))
            if (number - 1) % 13 >= 7:
                face[slice(45, 80) if (number - 1) % 13 < 10 else slice(100, None)] = 15
            if person % 2:
                save(root / "AR" / f"{name}-{number:02}.BMP", np.dstack([face] * 3))
            else:
                save(root / "AR" / f"{name}-{number:02}.pgm", face)
    (root / "AR/W-027-14.BMP").write_bytes((root / "AR/W-027-14.BMP").read_bytes()[:900])
    (root / "AR/._m-001-01.pgm").write_bytes(b"\0\5\26\7")
    (root / "AR/Thumbs.db").touch()

    lights = ["+000E+00", "-010E+00", "+000E+20", "+035E+15", "-070E+00", "+110E-20"]
    for person in range(1, 5):
        stem = root / f"CroppedYale/yaleB{person:02}/yaleB{person:02}_P00"
        for number, light in enumerate(lights):
            save(stem.with_name(f"{stem.name}A{light}.pgm"), picture(person, number, (168, 192)))
        save(stem.with_name(f"{stem.name}_Ambient.pgm"), np.zeros((480, 640), np.uint8))
        for stray in (".info", "A+050E-40.pgm.bad"):
            stem.with_name(stem.name + stray).touch()

    for person in range(1, 41):
        for number in range(1, 11):
            save(root / f"att_faces/s{person}/{number}.pgm", picture(person, number, (92, 112)))
    return root
