import os
import socket
import time

import av
import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.video.clips import (
    KINDS,
    SIZE,
    copy_packets,
    number_on,
    numbered,
    uneven_milliseconds,
    write_clip,
    write_kind,
)
from uwdash import limits
from uwdash.errors import InputError
from uwdash.video import decode_seconds, frame_times, probe, read_frames
from uwdash.video.preview import plays_as_is
from uwdash.video.reading import video_at


@pytest.fixture(scope="module", params=KINDS)
def clip(request, tmp_path_factory):
    return write_kind(tmp_path_factory.mktemp("kind"), request.param)


def shown(path, frames=None, **options):
    return [(number, number_on(image)) for number, image in read_frames(path, frames, **options)]


def test_every_kind_gives_every_frame_in_colour(clip):
    footage = probe(clip)
    assert (footage.frame_count, footage.size) == (60, SIZE)
    assert shown(clip) == shown(clip, threads=2) == [(n, n) for n in range(1, 61)]
    [(_, image)] = read_frames(clip, [7])
    assert image.dtype == np.uint8 and image.flags.c_contiguous
    assert np.abs(image[80, 100].astype(int) - (40, 120, 200)).max() <= 6


def test_a_tag_that_is_not_utf8_does_no_harm(tmp_path):
    clip = write_clip(tmp_path / "tagged.mp4", frames=5)
    assert b"Lavf" in clip.read_bytes()
    clip.write_bytes(clip.read_bytes().replace(b"Lavf", "réçu".encode("latin-1")))
    assert plays_as_is(clip) and shown(clip) == [(n, n) for n in range(1, 6)]


@settings(derandomize=True, deadline=None, max_examples=12)
@given(st.lists(st.integers(1, 60), max_size=6), st.sampled_from([1, 2]))
def test_any_frames_are_found_exactly(clip, frames, threads):
    assert shown(clip, frames, threads=threads) == [(n, n) for n in sorted(set(frames))]


def test_frames_around_keyframes_are_found_exactly(clip):
    for frame in (23, 24, 25, 26, 48, 49, 60):
        assert shown(clip, [frame], scale=0.5) == [(frame, frame)]


@pytest.mark.parametrize("kind", ["h264.mp4", "open-gop.mp4", "hevc.mp4", "h264.mkv", "avchd.ts"])
def test_a_seek_needs_nothing_from_earlier_in_the_file(tmp_path, kind):
    path = write_kind(tmp_path, kind)
    video = video_at(path)
    with av.open(str(path)) as container:
        packets = [(packet.pos, packet.size) for packet in container.demux(video=0)]
    if kind.endswith(".mp4"):
        with path.open("r+b") as file:
            for position, size in packets[13:24]:
                file.seek(position)
                file.write(bytes(size))
    assert video.timeline.packet_a_frame and len(video.timeline.keyframes) >= 5
    assert [number_on(image) for image in video.images(np.array([55]), SIZE, 1)] == [55]


def test_a_trimmed_video_counts_the_frames_that_decode(tmp_path):
    path = copy_packets(write_kind(tmp_path, "h264.mp4"), tmp_path / "trimmed.mp4", earlier=5)
    with av.open(str(path)) as container:
        assert container.streams.video[0].frames == 60
    assert probe(path).frame_count == 55
    assert shown(path) == [(n, n + 5) for n in range(1, 56)]
    assert shown(path, [1, 31, 55]) == [(1, 6), (31, 36), (55, 60)]


def test_a_recording_that_starts_between_keyframes(tmp_path):
    whole = write_kind(tmp_path, "h264.mp4")
    path = copy_packets(whole, tmp_path / "late.ts", change=lambda n, p: p if n >= 5 else None)
    assert probe(path).frame_count == 48
    assert shown(path, [1, 40]) == [(1, 13), (40, 52)]


def test_joined_recordings_whose_clock_restarts(tmp_path):
    path = tmp_path / "joined.ts"
    path.write_bytes(write_kind(tmp_path, "avchd.ts").read_bytes() * 2)
    assert probe(path).frame_count == 120
    assert shown(path, [60, 61, 100]) == [(60, 60), (61, 1), (100, 40)]


def test_variable_rate_keeps_its_times(tmp_path):
    path = write_kind(tmp_path, "variable.mp4")
    times = np.array(uneven_milliseconds()) / 1000
    assert frame_times(path) == pytest.approx(times)
    assert probe(path).fps == pytest.approx(59 / times[-1], rel=1e-4)


@pytest.mark.parametrize("kind", ["ntsc.mp4", "h264.mkv"])
def test_the_rate_is_exact(tmp_path, kind):
    assert probe(write_kind(tmp_path, kind)).fps == 30000 / 1001


@pytest.mark.parametrize("degrees", [90, 180, -90])
def test_rotation_is_applied(tmp_path, degrees):
    path = write_clip(
        tmp_path / "r.mp4", frames=3, adjust=lambda s: s.set_display_rotation(degrees)
    )
    upright = cv2.VideoCapture(str(path)).read()[1]
    assert np.abs(upright.astype(int) - np.rot90(numbered(1), degrees // 90)).mean() < 5
    assert probe(path).size == upright.shape[1::-1]
    assert np.abs(next(read_frames(path))[1].astype(int) - upright).mean() < 1
    assert next(read_frames(path, scale=0.5))[1].shape[:2] == tuple(
        side // 2 for side in upright.shape[:2]
    )


@pytest.mark.parametrize(
    ("name", "frames"),
    [
        ("rov-shrimp", 164),
        ("rov-coral", 120),
        ("rov-hevc", 32),
        ("counter-salmon", 167),
        ("counter-weed-only", 128),
    ],
)
def test_real_clips(public_data, name, frames):
    path = public_data / "clips" / f"{name}.mp4"
    images = dict(read_frames(path, scale=0.25))
    assert probe(path).frame_count == len(images) == frames
    for number, image in read_frames(path, [2, frames * 3 // 5, frames], scale=0.25):
        assert np.array_equal(image, images[number])
    if name.startswith("counter"):
        assert 9 < probe(path).fps < 11


def test_a_folder_is_read_in_natural_order(tmp_path):
    for n in (1, 2, 10, 11, 100):
        name = f"Þingvellir {n}.{'PNG' if n % 2 else 'jpg'}"
        cv2.imencode(name[-4:], numbered(n))[1].tofile(tmp_path / name)
    (tmp_path / "._Þingvellir 1.PNG").write_bytes(b"a Mac's side file")
    (tmp_path / "notes.txt").write_text("dive 4")
    assert (probe(tmp_path).frame_count, probe(tmp_path).size) == (5, SIZE)
    assert shown(tmp_path, scale=0.5) == [(1, 1), (2, 2), (3, 10), (4, 11), (5, 100)]
    assert frame_times(tmp_path)[-1] == pytest.approx(4 / 30)


def test_faults_in_a_folder_name_the_image(tmp_path):
    cv2.imwrite(str(tmp_path / "1.png"), numbered(1))
    cv2.imwrite(str(tmp_path / "2.png"), numbered(2, (64, 64)))
    (tmp_path / "3.png").touch()
    with pytest.raises(InputError, match=r"2\.png is 64x64, but 1\.png is 192x96"):
        shown(tmp_path, [2])
    with pytest.raises(InputError, match=r"3\.png cannot be read"):
        shown(tmp_path, [3])
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match="holds no images"):
        probe(tmp_path / "empty")


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "is empty"), (b"1,1,5,5,9,9\n" * 99, "not a video"), (None, "No such file")],
)
def test_what_is_no_video_is_refused(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "dive.mp4").write_bytes(content)
    with pytest.raises(InputError, match=rf"dive\.mp4.*{cause}"):
        probe(tmp_path / "dive.mp4")


def test_sound_alone_is_refused(tmp_path):
    with av.open(str(tmp_path / "song.mp4"), "w") as out:
        stream = out.add_stream("aac", 8000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 1024), np.float32), "fltp", "mono")
        frame.sample_rate = 8000
        out.mux(stream.encode(frame) + stream.encode(None))
    with pytest.raises(InputError, match="holds no video"):
        probe(tmp_path / "song.mp4")


@pytest.mark.parametrize("kind", ["h264.mp4", "faststart", "h264.mkv", "mjpeg.avi", "prores.mov"])
def test_a_truncated_file_is_refused(tmp_path, kind):
    if kind == "faststart":
        path = write_clip(tmp_path / "a.mp4", container_options={"movflags": "faststart"})
    else:
        path = write_kind(tmp_path, kind)
    os.truncate(path, path.stat().st_size * 7 // 10)
    with pytest.raises(InputError, match="cut short"):
        probe(path)


def test_a_frame_that_cannot_be_decoded_shifts_no_numbers(tmp_path):
    def spoil(n, packet):
        if n == 30:
            packet.update(bytes(packet.size))
        return packet

    path = copy_packets(write_kind(tmp_path, "prores.mov"), tmp_path / "bad.mov", change=spoil)
    assert shown(path, [30, 45]) == [(30, 30), (45, 45)]
    with pytest.raises(InputError, match="damaged: frame 31 "):
        shown(path)


@pytest.mark.parametrize("name", ["list.mp4", "list.m3u8", "list.ffconcat"])
def test_a_file_cannot_point_to_other_files_or_hosts(tmp_path, name):
    write_clip(tmp_path / "other.ts", frames=3)
    playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n"
    with socket.create_server(("127.0.0.1", 0)) as own_server:
        address = f"http://127.0.0.1:{own_server.getsockname()[1]}/other.ts"
        for text in (
            "ffconcat version 1.0\nfile other.ts\n",
            playlist.format("other.ts"),
            playlist.format(address),
        ):
            (tmp_path / name).write_text(text)
            with pytest.raises(InputError, match="not a video"):
                probe(tmp_path / name)
        own_server.setblocking(False)
        with pytest.raises(BlockingIOError):
            own_server.accept()


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no colon in a name")
def test_a_name_is_never_a_protocol_or_a_pattern(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_clip(tmp_path / "a.mp4", frames=3).rename("concat:dive 12:30 %d.mp4")
    assert probe("concat:dive 12:30 %d.mp4").frame_count == 3


def test_frames_past_the_end_and_huge_frames_are_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="frames 1 to 3, not 4"):
        read_frames(write_clip(tmp_path / "a.mp4", frames=3), [2, 4])
    monkeypatch.setattr(limits, "PIXELS_IN_FRAME", 10_000)
    with pytest.raises(InputError, match=r"192x96\. The limit is 10,000"):
        probe(write_clip(tmp_path / "b.mp4", frames=3))


def test_a_replaced_file_is_indexed_again(tmp_path):
    assert probe(write_clip(tmp_path / "a.mp4", frames=1)).frame_count == 1
    assert probe(write_clip(tmp_path / "a.mp4", frames=9)).frame_count == 9


@pytest.mark.parametrize("threads", [1, 2])
def test_decoding_is_charged_apart_from_the_callers_work(tmp_path, threads):
    path = write_clip(tmp_path / "a.mp4", frames=400)
    probe(path)
    before, start, own = decode_seconds(), time.process_time(), 0.0
    for _ in read_frames(path, threads=threads):
        mark = time.thread_time()
        while time.thread_time() < mark + 0.0003:
            pass
        own += time.thread_time() - mark
    charged, rest = decode_seconds() - before, time.process_time() - start - own
    assert 0.5 * rest < charged <= rest
