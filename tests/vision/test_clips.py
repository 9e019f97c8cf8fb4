import io
import subprocess

import numpy as np
import pytest

from accessctl.errors import UserError
from accessctl.vision.clips import read_clip
from tests.media import write_clip
from tests.support import program


@pytest.fixture
def frames():
    frame = np.zeros((48, 64, 3), np.uint8)
    frame[:16, :16] = 255
    return [frame] * 5


def read(path):
    with path.open("rb") as file:
        return list(read_clip(file))


@pytest.mark.parametrize("suffix", ["mp4", "mov", "mkv", "avi", "ts"])
def test_frames_come_in_the_clips_own_time(tmp_path, frames, suffix):
    clip = read(write_clip(tmp_path / f"clip.{suffix}", frames, rate=10))
    assert [frame.time for frame in clip] == pytest.approx([0, 0.1, 0.2, 0.3, 0.4])


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_phones_clip_is_turned_as_a_player_turns_it(tmp_path, frames, degrees):
    plain, noted, turned = write_clip(tmp_path / "a.mp4", frames), tmp_path / "b.mp4", tmp_path / "c.mp4"
    ffmpeg = [program("ffmpeg"), "-v", "error"]
    # FFmpeg 6 replaced the second way of noting a turn with the first.
    if subprocess.run(
        [*ffmpeg, "-display_rotation", str(degrees), "-i", plain, "-c", "copy", noted]
    ).returncode:
        subprocess.run(
            [*ffmpeg, "-i", plain, "-c", "copy", "-metadata:s:v", f"rotate={degrees}", noted], check=True
        )
    subprocess.run([*ffmpeg, "-i", noted, turned], check=True)
    ours = read(noted)[0].image
    assert ours[4, 4].max() < 50
    assert np.abs(ours - read(turned)[0].image.astype(int)).mean() < 3


def test_a_playlist_is_not_followed(tmp_path, frames):
    clip = write_clip(tmp_path / "clip.ts", frames)
    playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{clip}\n#EXT-X-ENDLIST\n"
    with pytest.raises(UserError, match="not an MP4"):
        list(read_clip(io.BytesIO(playlist.encode())))
