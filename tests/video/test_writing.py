import av
import cv2
import numpy as np
import pytest

from tests.video.clips import copy_packets, number_on, numbered, write_clip, write_kind
from uwdash.boxes import Boxes
from uwdash.errors import InputError
from uwdash.footage import Footage
from uwdash.video import probe, read_frames
from uwdash.video.crops import crops, jpeg
from uwdash.video.encode import VideoWriter
from uwdash.video.overlay import draw_boxes, write_overlay
from uwdash.video.preview import plays_as_is, preview_rate, write_preview


def test_the_writer_makes_what_browsers_play(tmp_path):
    with VideoWriter(tmp_path / "a.mp4", (191, 95), 29.97002997) as writer:
        for n in range(1, 6):
            writer.write(numbered(n, (191, 95)))
    with av.open(str(tmp_path / "a.mp4")) as container:
        codec = container.streams.video[0].cctx
        assert (codec.name, codec.pix_fmt, codec.width, codec.height) == (
            "h264",
            "yuv420p",
            192,
            96,
        )
    content = (tmp_path / "a.mp4").read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")
    assert probe(tmp_path / "a.mp4").fps == 30000 / 1001
    images = [image for _, image in read_frames(tmp_path / "a.mp4")]
    assert [number_on(image) for image in images] == [1, 2, 3, 4, 5]
    assert np.abs(images[0][80, 100].astype(int) - (40, 120, 200)).max() <= 6


def test_an_interrupted_writer_leaves_the_old_file(tmp_path):
    (tmp_path / "a.mp4").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), VideoWriter(tmp_path / "a.mp4", (192, 96), 30) as writer:
        for n in range(80):
            writer.write(numbered(n))
        raise KeyboardInterrupt
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize("kind", ["variable.mp4", "ntsc.mp4", "interlaced.mov", "hdv.ts", "folder"])
def test_a_preview_shows_frame_n_at_a_known_time(tmp_path, kind):
    if kind == "folder":
        for n in range(1, 61):
            cv2.imwrite(str(tmp_path / f"{n}.bmp"), numbered(n))
        footage = Footage(60, (192, 96), 7, tmp_path)
        assert preview_rate(footage) == 7
    else:
        footage = probe(write_kind(tmp_path, kind))
    fractions = []
    write_preview(footage, tmp_path / "preview.mp4", fractions.append)
    with av.open(str(tmp_path / "preview.mp4")) as container:
        frames = list(container.decode(video=0))
    assert [number_on(frame.to_ndarray(format="bgr24")) for frame in frames] == [*range(1, 61)]
    assert [frame.time * preview_rate(footage) for frame in frames] == pytest.approx([*range(60)])
    assert np.diff(np.flatnonzero([frame.key_frame for frame in frames])).max() <= 15
    assert fractions == sorted(fractions) and fractions[-1] == 1
    assert plays_as_is(tmp_path / "preview.mp4")


@pytest.mark.parametrize(
    "kind",
    ["variable.mp4", "ten-bit.mp4", "interlaced.mp4", "stretched.mp4", "hevc.mp4", "h264.mkv"],
)
def test_other_kinds_need_a_preview(tmp_path, kind):
    assert not plays_as_is(write_kind(tmp_path, kind))


def test_only_ordinary_h264_plays_as_it_is(tmp_path):
    plain = write_kind(tmp_path, "ntsc.mp4")
    assert plays_as_is(plain)
    assert not plays_as_is(copy_packets(plain, tmp_path / "trimmed.mp4", earlier=5))
    assert not plays_as_is(copy_packets(plain, tmp_path / "late.mp4", earlier=-5))
    turned = write_clip(tmp_path / "turned.mp4", adjust=lambda s: s.set_display_rotation(90))
    assert not plays_as_is(turned)
    sparse = {"g": "999", "sc_threshold": "0", "preset": "ultrafast"}
    assert not plays_as_is(write_clip(tmp_path / "sparse.mp4", frames=400, options=sparse))


def test_non_square_pixels_keep_their_grid_and_are_shown_in_true_shape(tmp_path):
    footage = probe(write_kind(tmp_path, "stretched.mp4"))
    assert footage.size == (192, 96)
    write_preview(footage, tmp_path / "preview.mp4")
    assert probe(tmp_path / "preview.mp4").size == (256, 96)
    assert crops(footage.video, [1], [[0, 0, 30, 30]], padding=0)[0].shape == (30, 40, 3)
    write_overlay(footage, Boxes.of([1], [[90, 70, 150, 90]], id=1), tmp_path / "overlay.mp4")
    image = next(read_frames(tmp_path / "overlay.mp4"))[1].astype(int)
    edges = np.flatnonzero(np.abs(image[80] - (40, 120, 200)).max(1) > 60)
    assert (edges.min(), edges.max()) == pytest.approx((118, 202), abs=2)


def test_the_overlay_has_each_box_on_its_own_frame(tmp_path):
    footage = probe(write_kind(tmp_path, "variable.mp4"))
    write_overlay(footage, Boxes.of([20, 41], [[60, 70, 120, 90]] * 2, id=3), tmp_path / "o.mp4")
    frames = list(read_frames(tmp_path / "o.mp4"))
    assert [number_on(image) for _, image in frames] == [*range(1, 61)]
    assert [n for n, image in frames if image[66:, :, 2].min() < 100] == [20, 41]


def test_labels_show_id_and_species_and_stay_on_the_image():
    blank = np.full((200, 400, 3), 128, np.uint8)

    def drawn(box, id=7, name="Peniagone"):
        return draw_boxes(blank, Boxes.of([1], [box], id, species_names=[name]))

    box = [100, 100, 150, 150]
    assert not np.array_equal(drawn(box), drawn(box, name="Þorskur"))
    assert not np.array_equal(drawn(box, id=7), drawn(box, id=1007))
    assert (drawn([390, -20, 450, 30])[:14, 330:385] != 128).any()
    assert (drawn([-1e12, 50, 1e12, 1e12], name="a\0\n" * 999) != 128).any()
    assert (drawn([500, 0, 600, 50]) == 128).all() and (blank == 128).all()


def test_crops_come_in_the_order_asked(tmp_path):
    path, frames = write_kind(tmp_path, "open-gop.mp4"), [50, 3, 50, 24, 60]
    pictures = crops(path, frames, [[0, 0, 192, 96]] * 5)
    assert [number_on(picture) for picture in pictures] == frames
    assert number_on(cv2.imdecode(np.frombuffer(jpeg(pictures[0]), np.uint8), 1)) == 50
    assert crops(path, [], []) == []


def test_crops_are_padded_outlined_and_never_empty(tmp_path):
    path, box = write_clip(tmp_path / "a.mp4", frames=1), [[60, 60, 100, 80]]
    assert crops(path, [1], box)[0].shape == (40, 60, 3)
    assert crops(path, [1], box, outlined=True)[0][20, 10].tolist() == [255, 255, 255]
    assert crops(path, [1], box, outlined=(0, 0, 255))[0][20, 50].tolist() == [0, 0, 255]
    odd = [[500, 500, 600, 600], [-9, -9, -1, -1], [5, 5, 5, 5], [-1e9, 0, 1e9, 1]]
    assert all(picture.size for picture in crops(path, [1] * 4, odd, padding=0))
    assert {picture.shape for picture in crops(path, [1] * 4, odd, size=64)} == {(64, 64, 3)}


def test_footage_without_video_says_so(tmp_path):
    with pytest.raises(InputError, match="no video"):
        write_preview(Footage(10), tmp_path / "preview.mp4")
