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

NETWORKS = (SFACE,)
"""All that `accessctl model fetch` brings."""
