"""Uploads, allowed folders and listed hosts."""

import shutil
import socket

import psutil
import pytest
from anyio.from_thread import start_blocking_portal
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.server.running import wait_until
from uwdash import limits
from uwdash.errors import NotFoundError
from uwdash.server.receiving import save_stream
from uwdash.ui import site
from uwdash.ui.settings import Settings
from uwdash.workspace.allowed import NotAllowedError, allowed_path, allowed_source, list_sources
from uwdash.workspace.uploads import TooLargeError, safe_file_name


def stored(workspace):
    return set((workspace.folder / "videos").rglob("*"))


@pytest.fixture
def unchanged(local, run):
    """Fails the test if it leaves a file or a change behind."""
    before = stored(local.workspace), local.workspace.videos
    yield
    assert (stored(local.workspace), local.workspace.videos) == before


def begin_upload(server, size):
    connection = socket.create_connection(("127.0.0.1", server.port))
    head = f"POST /api/videos HTTP/1.1\r\nHost: localhost\r\nContent-Length: {size}\r\n\r\n"
    connection.sendall(head.encode())
    return connection


def test_an_upload_is_not_held_in_memory(api, local, unchanged):
    process, megabyte, sizes = psutil.Process(local.process.pid), bytes(2**20), []

    def chunks():
        for _ in range(300):
            sizes.append(process.memory_info().rss)
            yield megabyte

    id = api.post("/api/uploads?filename=../big.mp4", content=chunks()).json()["id"]
    assert (local.workspace.folder / "videos" / id / "big.mp4").stat().st_size == 300 * 2**20
    assert max(sizes) - sizes[0] < 60 * 2**20
    assert api.delete(f"/api/uploads/{id}").status_code == 204


def test_an_upload_that_is_too_large_is_refused_before_it_is_sent(local, unchanged):
    with begin_upload(local, limits.UPLOAD_BYTES + 1) as connection:
        assert connection.recv(4096).startswith(b"HTTP/1.1 413")


def test_an_upload_that_the_disk_cannot_hold_is_refused_before_it_is_sent(local, unchanged):
    size = shutil.disk_usage(local.workspace.folder).free + 2**30
    if size > limits.UPLOAD_BYTES:
        pytest.skip("This disk can hold the largest upload.")
    with begin_upload(local, size) as connection:
        assert connection.recv(4096).startswith(b"HTTP/1.1 507")


def test_a_stream_of_unstated_size_stops_at_the_limit(monkeypatch):
    async def endless():
        while True:
            yield bytes(2**20)

    monkeypatch.setattr(site, "_site", site.Site(Settings()))
    # In a thread of its own: after a browser test, Playwright's event loop holds this one.
    with start_blocking_portal() as portal, pytest.raises(TooLargeError):
        portal.call(save_stream, endless(), "a.mp4", 0, 10 * 2**20)
    assert stored(site.site().workspace) == set()


def test_an_interrupted_upload_leaves_nothing(local, unchanged):
    before = stored(local.workspace)
    with begin_upload(local, 10_000) as connection:
        connection.sendall(bytes(100))
        wait_until(lambda: stored(local.workspace) != before)
    wait_until(lambda: stored(local.workspace) == before)


@pytest.mark.parametrize(
    ("path", "content", "words"),
    [
        ("videos?filename=a.mp4", b"", "a.mp4 is empty"),
        ("videos?filename=a.mp4", b"not a video", "a.mp4 cannot be read as a video"),
        ("videos/pass/truth?filename=a.txt", b"1,1,1,1,5,5\n2,1,x,1,5,5\n", "a.txt, line 2"),
        ("videos/pass/truth", b"", "The request holds no file"),
        ("videos/pass/detections", b"900,-1,1,1,5,5,0.5\n", "900"),
    ],
)
def test_a_bad_file_gets_its_cause_and_leaves_nothing(api, local, unchanged, path, content, words):
    answer = api.post(f"/api/{path}", content=content)
    assert answer.status_code == 400 and words in answer.json()["detail"]
    assert str(local.workspace.folder) not in answer.text


def test_a_form_is_told_how_to_send_the_file(api, unchanged):
    answer = api.post("/api/videos", files={"file": b"abc"})
    assert answer.status_code == 415 and "curl" in answer.json()["detail"]


def test_an_upload_that_became_a_video_cannot_be_dropped(api, local, footage):
    content = (footage / "pass/video.mp4").read_bytes()
    first, again = (api.post("/api/videos?filename=kept.mp4", content=content) for _ in range(2))
    assert first.json() == again.json()
    [file] = [path for path in stored(local.workspace) if path.name == "kept.mp4"]
    api.delete(f"/api/uploads/{file.parent.name}")
    assert file.read_bytes() == content


def test_footage_in_an_allowed_folder_is_not_copied(api, local, footage, unchanged):
    assert api.get("/api/folders").json() == [str(footage / "pass")]
    for path in (footage / "pass", footage / "pass/video.mp4", "pass/seqinfo.ini"):
        assert (
            api.post("/api/videos/from-folder", json={"path": str(path)}).json()["name"] == "pass"
        )


def test_links_outside_the_folders_are_refused_whether_or_not_they_exist(api, footage, unchanged):
    private = footage.parent / "private"
    for link in (private, private / "none.mp4", "../private/video.mp4", f"file://{private}"):
        assert api.get("/api/run", params={"video_link": str(link)}).status_code == 403, link
    assert api.get("/api/run", params={"video_link": "none.mp4"}).status_code == 404


def test_a_server_allows_no_folder_and_no_host_by_default(shared, footage, unlisted_archive):
    for link in (footage / "pass/video.mp4", f"http://{unlisted_archive.host}/a.mp4"):
        options = {"params": {"video_link": str(link)}, "headers": shared.bearer("edit")}
        assert shared.client.get("/api/run", **options).status_code == 403
    assert unlisted_archive.asked == []


def test_only_listed_hosts_are_asked(api, local, archive, unlisted_archive, unchanged):
    other = unlisted_archive.host
    archive.answers |= {
        "/away": (302, {"Location": f"http://{other}/a.mp4"}, b""),
        "/loop": (302, {"Location": "/loop"}, b""),
        "/huge": (200, {"Content-Length": limits.UPLOAD_BYTES + 1}, b""),
        "/short": (200, {"Content-Length": 1000}, b"abc"),
        "/text": (200, {}, b"abc"),
    }
    expected = {f"{other}/a.mp4": 403, f"{archive.host}@{other}/a.mp4": 403}
    paths = {"away": 403, "loop": 502, "huge": 413, "short": 502, "text": 400, "none": 502}
    expected |= {f"{archive.host}/{path}": status for path, status in paths.items()}
    answers = {link: api.get(f"/api/run?video_link=http://{link}").status_code for link in expected}
    assert answers == expected and unlisted_archive.asked == []
    assert f"{local.process.pid} 127.0.0.1" in local.connections.read_text()


@pytest.fixture
def folders(tmp_path):
    files = "a.MP4 .hidden.mp4 notes.txt dive/b.mov stills/1.png stills/2.png mot/gt/gt.txt"
    for name in (*files.split(), "../open-2/c.mp4"):
        (tmp_path / "open" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "open" / name).touch()
    return [tmp_path / "open"]


def test_sources_are_listed(folders):
    (folders[0] / "out.mp4").symlink_to(folders[0].parent / "open-2/c.mp4")
    (folders[0] / "in.mp4").symlink_to(folders[0] / "a.MP4")
    listed = [path.relative_to(folders[0]).as_posix() for path in list_sources(folders * 2)]
    assert listed == ["a.MP4", "in.mp4", "dive/b.mov", "mot", "stills"]


@pytest.mark.parametrize("link", ["x.mp4", "stills/3.png", "mot/video.mp4", "mot/gt/labels.txt"])
def test_no_part_of_a_source_may_link_outside(folders, link):
    source = link.partition("/")[0]
    (folders[0] / link).symlink_to(folders[0].parent / "open-2/c.mp4")
    with pytest.raises(NotAllowedError):
        allowed_source(folders, source)


def test_a_path_is_judged_by_where_it_leads(folders):
    assert allowed_path(folders, "dive/../a.MP4") == folders[0] / "a.MP4"
    for outside in (folders[0].parent / "open-2/c.mp4", "..", "a\0"):
        with pytest.raises(NotAllowedError):
            allowed_path(folders, outside)
    with pytest.raises(NotFoundError):
        allowed_path(folders, "x" * 5000)


@settings(derandomize=True, deadline=None)
@given(st.text() | st.text("./\\ a\0魚", max_size=400))
def test_any_name_becomes_one_visible_file_name(name):
    safe = safe_file_name(name)
    assert 0 < len(safe.encode()) < 255 and not safe.startswith(".")
    assert not set(safe) & set('/\\\0\r\n":')


def test_ordinary_names_are_kept():
    names = ["Dive 12 (é魚).MOV", "*Aegina* sp._1_.mp4", "C:\\clips\\a.mp4", "nul.mp4"]
    expected = ["Dive 12 (é魚).MOV", "_Aegina_ sp._1_.mp4", "a.mp4", "_nul.mp4"]
    assert list(map(safe_file_name, names)) == expected
