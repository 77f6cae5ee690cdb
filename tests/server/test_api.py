import io
import json
import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote

import cv2
import numpy as np
import pandas as pd
import pytest

import uwdash
from uwdash.formats.frame_json import frame_json
from uwdash.video import probe, read_frames


@pytest.fixture(scope="module")
def direct(footage):
    """The truth, and ByteTrack's tracks as the library gives them."""
    video = footage / "pass" / "video.mp4"
    detections = uwdash.read_boxes(footage / "pass/det/det.txt", role="detections")
    tracks = uwdash.track(detections, "bytetrack", video=video)
    assert len(tracks) > 20
    return uwdash.read_boxes(footage / "pass/gt/gt.txt", role="truth"), tracks


def upload(api, footage, name):
    content = (footage / "pass/video.mp4").read_bytes()
    answer = api.post("/api/videos", params={"filename": "clip.mp4", "name": name}, content=content)
    assert answer.status_code == 201, answer.text
    return answer.json()


@pytest.mark.parametrize(
    "terms", [{}, {"iou": 0.8}, {"protocol": "motmetrics"}, {"match_species": True}]
)
def test_metrics_equal_the_librarys_on_any_terms(api, run, direct, terms):
    answer = api.get(f"/api/runs/{run['run_id']}/metrics", params=terms).json()
    assert answer["metrics"] == uwdash.score(*direct, frames="1-60", **terms).metrics
    assert answer["simulated"] and terms.items() <= answer.items()


def test_a_repeated_order_is_cached_and_listed_once(api, run):
    answer = api.post("/api/runs", json={"videos": ["PASS"], "trackers": ["bytetrack"]})
    assert answer.status_code == 200
    assert answer.json()["runs"] == [run | {"cached": True}]
    listed = api.get("/api/runs", params={"video": "pass", "tracker": "bytetrack"}).json()
    assert [one["run_id"] for one in listed].count(run["run_id"]) == 1


def test_clients_that_ask_at_once_get_one_run_computed_once(api, run):
    order = {"videos": ["pass"], "trackers": ["bytetrack"], "strides": [3]}
    with ThreadPoolExecutor(8) as clients:
        jobs = clients.map(lambda _: api.post("/api/runs?wait=170", json=order).json(), range(8))
    runs = [job["runs"][0] for job in jobs]
    assert [one.pop("cached") for one in runs].count(False) == 1
    assert runs == [runs[0]] * 8 and runs[0]["metrics"]


def test_events_add_up_to_the_metrics_in_each_format(api, run):
    def table(name, format):
        return api.get(f"/api/runs/{run['run_id']}/{name}", params={"format": format})

    events = pd.DataFrame(table("events", "json").json())
    assert (events["kind"] == "false positive").sum() == run["metrics"]["fp"]
    assert (events["kind"] == "miss").sum() == run["metrics"]["fn"] > 0
    assert len(pd.read_csv(io.BytesIO(table("events", "csv").content))) == len(events)
    assert len(pd.read_parquet(io.BytesIO(table("events", "parquet").content))) == len(events)
    assert len(table("animals", "json").json()) == sum(
        run["metrics"][k] for k in ("mt", "pt", "ml")
    )


def test_counts(api, run, direct):
    truth, tracks = direct
    options = {"line": "160,0,160,180", "area": 4}
    found = api.get(f"/api/runs/{run['run_id']}/counts", params=options).json()
    assert found["counts"]["density"] == len(set(tracks.id)) / 4
    assert found["counts"]["net"] == found["counts"]["up"] - found["counts"]["down"]
    assert found["scored"]["truth"]["individuals"] == len(set(truth.id[truth.confidence != 0]))


def test_each_export_reads_back(api, run, direct, tmp_path):
    formats = api.get("/api/formats").json()
    assert {"mot", "csv", "parquet", "frame-json"} <= {format["name"] for format in formats}
    for format in formats:
        answer = api.get(f"/api/runs/{run['run_id']}/tracks", params={"format": format["name"]})
        file = tmp_path / re.search('filename="(.*?)"', answer.headers["content-disposition"])[1]
        assert file.suffix == format["suffix"]
        file.write_bytes(answer.content)
        read = uwdash.read_boxes(file)
        assert np.allclose(np.sort(read.xyxy, 0), np.sort(direct[1].xyxy, 0), atol=0.02), format


def test_media(api, run, footage, tmp_path):
    whole = api.get("/api/videos/pass/playback")
    part = api.get("/api/videos/pass/playback", headers={"Range": "bytes=100-199"})
    assert (part.status_code, part.content) == (206, whole.content[100:200])
    overlay = api.get(f"/api/runs/{run['run_id']}/overlay")
    for name, answer in {"playback.mp4": whole, "overlay.mp4": overlay}.items():
        assert answer.headers["content-type"] == "video/mp4"
        (tmp_path / name).write_bytes(answer.content)
        assert probe(tmp_path / name).frame_count == 60
    jpeg = cv2.imdecode(np.frombuffer(api.get("/api/videos/pass/frames/40").content, np.uint8), 1)
    errors = {n: cv2.norm(jpeg, image) for n, image in read_frames(footage / "pass/video.mp4")}
    assert min(errors, key=errors.get) == 40


def test_from_upload_to_scores_to_deletion(api, local, run, footage):
    video = upload(api, footage, "dive 7")
    assert (video["frame_count"], video["width"], video["truth_version"]) == (60, 320, None)
    url = f"/api/videos/{video['id']}"
    truth = api.get("/api/videos/pass/truth", params={"format": "parquet"}).content
    added = api.post(f"{url}/truth", params={"frames": "1-60"}, content=truth).json()
    assert (added["truth_version"], added["import"]["format"]) == (1, "parquet")
    detections = (footage / "pass/det/det.txt").read_bytes()
    added = api.post(f"{url}/detections?filename=yolo.txt", content=detections).json()
    assert (added["name"], added["box_count"]) == ("yolo", detections.count(b"\n"))
    tracks = api.get(f"/api/runs/{run['run_id']}/tracks?format=parquet").content
    theirs = api.post(f"{url}/results?name=theirs", content=tracks).json()["run_id"]
    assert api.get(f"/api/runs/{theirs}/metrics").json()["metrics"] == run["metrics"]

    folder = local.workspace.footage(local.workspace.video(video["id"])).video.parent
    assert "1 run" in api.delete(url, params={"dry_run": True}).json()["summary"]
    assert folder.exists() and api.delete(url).json()["deleted"]
    assert not folder.exists() and api.get(f"/api/runs/{theirs}").status_code == 404


def test_names_stay_text_in_headers(api, footage):
    name = '../=1+1 "Aegina"\r\nSet-Cookie: a=b <b>é魚'
    url = f"/api/videos/{upload(api, footage, name)['id']}"
    api.post(f"{url}/truth", content=b"1,1,10,10,20,20,1,1,1\n").raise_for_status()
    answer = api.get(f"{url}/truth")
    header = answer.headers["content-disposition"]
    full = re.fullmatch(
        r"""attachment; filename="[\w. -]+"; filename\*=utf-8''([\w%.~-]+)""", header
    )
    assert "é魚" in unquote(full[1]) and "/" not in unquote(full[1])
    assert "set-cookie" not in answer.headers and api.get(url).json()["name"] == name


def test_cancel_and_retry(api, run):
    order = {"videos": ["pass"], "trackers": ["medianflow"], "strides": [5, 10], "scales": [0.5]}
    answer = api.post("/api/runs", json=order)
    url = f"/api/jobs/{answer.json()['id']}"
    assert answer.status_code == 202 and api.post(f"{url}/retry").status_code == 409
    api.post(f"{url}/cancel")
    assert api.get(url, params={"wait": 170}).json()["status"] == "cancelled"
    assert api.post(f"{url}/retry").status_code == 202
    job = api.get(url, params={"wait": 170}).json()
    assert (job["status"], job["progress"]["fraction"]) == ("done", 1)
    assert [one["stride"] for one in job["runs"] if one["metrics"]] == [5, 10]
    assert job["id"] in [one["id"] for one in api.get("/api/jobs").json()]
    assert api.delete(f"/api/runs/{job['runs'][0]['run_id']}").is_success
    assert len(api.get(url).json()["runs"]) == 1


def test_one_call_uses_a_videos_own_detections(api, run, direct):
    answer = api.get("/api/run", params={"video_link": "pass", "tracker": "bytetrack"})
    assert answer.json() == frame_json(direct[1])
    assert (answer.headers["x-run-id"], answer.headers["x-simulated"]) == (run["run_id"], "true")
    strict = {"parameters": json.dumps({"min_length": 1000}), "tracker": "bytetrack"}
    assert api.get("/api/run", params={"video_link": "pass", **strict}).json() == {}


def test_one_call_detects_motion_and_knows_the_same_footage_again(api, footage, archive):
    archive.answers["/dives/9.mp4"] = 200, {}, (footage / "pass/video.mp4").read_bytes()
    archive.answers["/latest/9.mp4"] = 302, {"Location": "/dives/9.mp4"}, b""
    links = [f"http://{archive.host}/{folder}/9.mp4" for folder in ("dives", "latest")]
    first, second = (api.get("/api/run", params={"video_link": link}) for link in links)
    assert first.json() == second.json() != {}
    assert first.headers["x-run-id"] == second.headers["x-run-id"]
    made = api.get(f"/api/runs/{first.headers['x-run-id']}").json()
    assert (made["video"], made["tracker"]) == ("9", "remora") and "motion" in made["detections"]


def test_trackers_presets_and_the_reference_page(api):
    trackers = {one["name"]: one for one in api.get("/api/trackers").json()}
    assert trackers["bytetrack"]["parameters"]["properties"]["track_thresh"]["default"] == 0.45
    assert "visual-grid" in [preset["name"] for preset in api.get("/api/presets").json()]
    assert "motion" in api.get("/api/models").json()["detectors"]
    page = api.get("/api/docs").text
    assert all(f"/api{path}<" in page for path in api.get("/api/openapi.json").json()["paths"])
    assert "video_link" in page and not re.search("https?://|<script", page)


ORDER = {"videos": ["pass"], "trackers": ["bytetrack"]}
OUTSIDE = "/models/weights.onnx"


@pytest.mark.parametrize(
    ("call", "body", "status", "words"),
    [
        ("GET /videos/none", None, 404, "no video 'none'"),
        ("GET /videos/pass/frames/61", None, 404, "frames 1 to 60"),
        ("GET /videos/pass/frames/x", None, 400, "number: "),
        ("GET /trackers/none", None, 404, "bytetrack"),
        ("GET /jobs/none", None, 404, "no job"),
        ("GET /runs/RUN/tracks?format=doc", None, 400, "Choose from"),
        ("GET /runs/RUN/tracks?basis=abc", None, 404, "'abc'"),
        ("GET /runs/RUN/metrics?iou=nan", None, 400, "iou"),
        ("GET /runs/RUN/counts?line=1,2", None, 400, "x1,y1,x2,y2"),
        ("GET /run", None, 400, "video_link"),
        ("GET /run?video_link=pass&parameters=[1]", None, 400, "parameters"),
        ("GET /run?video_link=pass&parameters={", None, 400, "parameters"),
        ("GET /run?video_link=pass&stride=0", None, 400, "stride"),
        (f"GET /run?video_link=pass&detector={OUTSIDE}", None, 403, "model folder"),
        ("GET /nothing", None, 404, "Not Found"),
        ("POST /runs", {"videos": ["pass"]}, 400, "at least one tracker, or a preset"),
        ("POST /runs", [], 400, "The JSON body"),
        ("POST /runs", ORDER | {"stride": 2}, 400, "stride: "),
        ("POST /runs", ORDER | {"parameters": {"speed": 1}}, 400, "'speed' is no parameter"),
        ("POST /runs", ORDER | {"strides": list(range(1, 6000))}, 400, "the limit"),
        ("POST /runs", ORDER | {"detector": {"model": OUTSIDE}}, 403, "model folder"),
        (
            "POST /runs",
            ORDER | {"trackers": ["deepsort"], "parameters": {"appearance": OUTSIDE}},
            403,
            "model folder",
        ),
        ("PATCH /videos/pass", {"name": " "}, 400, "name"),
    ],
)
def test_errors_are_one_plain_message(api, run, call, body, status, words):
    method, path = call.replace("RUN", run["run_id"]).split()
    answer = api.request(method, f"/api{path}", json=body)
    assert answer.status_code == status and words in answer.json()["detail"], answer.text
