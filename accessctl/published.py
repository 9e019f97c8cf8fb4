"""The networks that other people publish and accessctl uses: which files they are, and where from."""

import hashlib
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class PublishedNetwork:
    """One file, pinned by its checksum. It is not part of accessctl, and a site fetches its own copy."""

    name: str
    file: str
    size: int
    sha256: str
    mirrors: tuple[str, ...]
    """Addresses of folders that hold the file, to be tried in order."""

    def is_same_as(self, data: bytes) -> bool:
        return hashlib.sha256(data).hexdigest() == self.sha256

    def read(self, folder: Path) -> bytes | None:
        """The site's copy, or None if it is missing or damaged and must be fetched."""
        try:
            data = (folder / self.file).read_bytes()
        except FileNotFoundError:
            return None
        return data if self.is_same_as(data) else None


SFACE = PublishedNetwork(
    "SFace",
    "face_recognition_sface_2021dec_int8bq.onnx",
    10_667_852,
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
    (
        "https://huggingface.co/opencv/face_recognition_sface/resolve/main",
        "https://media.githubusercontent.com/media/opencv/opencv_zoo/"
        "966be4cb6eefc2a4f586ed0581bf4bbaa2533070/models/face_recognition_sface",
    ),
)

_MINIFASNET_MIRRORS = ("https://github.com/yakhyo/face-anti-spoofing/releases/download/weights",)

MINIFASNET_V2 = PublishedNetwork(
    "MiniFASNetV2",
    "MiniFASNetV2.onnx",
    1_743_581,
    "b32929adc2d9c34b9486f8c4c7bc97c1b69bc0ea9befefc380e4faae4e463907",
    _MINIFASNET_MIRRORS,
)

MINIFASNET_V1SE = PublishedNetwork(
    "MiniFASNetV1SE",
    "MiniFASNetV1SE.onnx",
    1_742_335,
    "ebab7f90c7833fbccd46d3a555410e78d969db5438e169b6524be444862b3676",
    _MINIFASNET_MIRRORS,
)

NETWORKS = (SFACE, MINIFASNET_V2, MINIFASNET_V1SE)
"""All that `accessctl model fetch` brings."""
