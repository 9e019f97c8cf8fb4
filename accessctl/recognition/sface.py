"""OpenCV's SFace (Zhong and others 2021, Apache-2.0): where it is published, and its thresholds."""

import hashlib

from accessctl.errors import UserError
from accessctl.progress import Progress, unwatched
from accessctl.recognition.calibration import Bar, Calibration, EmbeddingFile
from accessctl.recognition.model import built_in_model

URL = (
    "https://huggingface.co/opencv/face_recognition_sface/resolve/"
    "3d7082438a6e4551e840c9b2bb60b71e8da4b524/face_recognition_sface_2021dec.onnx"
)
BYTES = 38_696_353
FILE = EmbeddingFile(
    name="SFace",
    sha256="0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79",
    levels="0..255",  # As cv::FaceRecognizerSF feeds it: RGB, unscaled, on the ArcFace points.
)

# SFace has not been measured here. OpenCV publishes the cosine that is most often right on LFW pairs. On
# MobileFaceNet both that point and the door's bars were measured, and SFace keeps the same distance.
_PUBLISHED_THRESHOLD = 0.363
_MOBILEFACENET_THRESHOLD = 0.33
_MOBILEFACENET_BARS = {"bare": (0.467, 0.009), "lower": (0.44, 0.007), "eyes": (0.401, 0.008)}


def calibration() -> Calibration:
    fused = built_in_model().calibration.fused_with(FILE)
    bars = {}
    for name, (alone, rise) in _MOBILEFACENET_BARS.items():
        share = getattr(fused, name).embedding_share
        shift = share * (_PUBLISHED_THRESHOLD - _MOBILEFACENET_THRESHOLD)
        bars[name] = Bar(alone=round(alone + shift, 3), rise=rise, embedding_share=share)
    return fused.model_copy(update={"source": "OpenCV's threshold and a safety margin, not measured", **bars})


def download(progress: Progress = unwatched) -> bytes:
    import httpx

    by_hand = f"Fetch {URL} on another machine, then run: accessctl model add FILE"
    received = bytearray()
    try:
        with httpx.stream("GET", URL, follow_redirects=True, timeout=30) as response:
            if not response.is_success:
                raise UserError(f"The download of SFace was refused ({response.status_code}). {by_hand}")
            for chunk in response.iter_bytes():
                received += chunk
                progress(len(received) // 10**6, BYTES // 10**6)
                if len(received) > BYTES:
                    break
    except httpx.HTTPError as error:
        raise UserError(f"SFace cannot be downloaded ({error}). {by_hand}") from None
    if hashlib.sha256(received).hexdigest() != FILE.sha256:
        raise UserError("What was downloaded is not the expected SFace file, so nothing was changed.")
    return bytes(received)
