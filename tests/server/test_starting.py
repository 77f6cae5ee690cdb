import signal
import socket
import subprocess
import sys
import tomllib

import psutil
import pytest
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from tests.server.running import PATIENCE, ROOT, SERVE, Server

APP = str(ROOT / "app.py")
WAYS = {
    "uwdash": (sys.executable, "-m", "uwdash"),
    "python": (sys.executable, APP),
    "streamlit": (sys.executable, "-m", "streamlit", "run", APP),
}


def session_config(server):
    """What Streamlit tells a browser that has just connected."""
    url = f"ws://127.0.0.1:{server.port}/_stcore/stream"
    with connect(url, proxy=None, open_timeout=PATIENCE) as session:
        session.send(BackMsg(rerun_script={"query_string": ""}).SerializeToString())
        while not (message := ForwardMsg.FromString(session.recv(PATIENCE))).HasField(
            "new_session"
        ):
            pass
    return message.new_session


@pytest.mark.parametrize("way", WAYS)
def test_every_way_to_start_is_safe_from_any_folder(way, tmp_path):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit/config.toml").write_text("[server]\nenableAgentApi = true\n")
    (tmp_path / "footage").mkdir()
    (tmp_path / "footage/a.mp4").touch()
    env = {"UWDASH_VIDEO_FOLDER": "footage", "STREAMLIT_BROWSER_GATHER_USAGE_STATS": "true"}
    with Server(tmp_path / "workspace", command=WAYS[way], cwd=tmp_path, env=env) as server:
        started = session_config(server)
        assert not started.config.gather_usage_stats
        assert started.custom_theme.light.primary_color
        connections = psutil.Process(server.process.pid).net_connections()
        assert {connection.laddr.ip for connection in connections} == {"127.0.0.1"}
        assert server.client.get("/api/folders").json() == [str(tmp_path / "footage/a.mp4")]
        assert server.client.get("/", headers={"Host": "other.example"}).status_code == 403
        assert server.workspace.videos == []
        if sys.platform != "win32":
            server.process.send_signal(signal.SIGINT)
            server.process.wait(PATIENCE)
    assert server.url in server.log and "Traceback" not in server.log


def test_streamlits_own_file_agrees_with_our_settings():
    from uwdash.server.streamlit_options import OPTIONS

    file = tomllib.loads((ROOT / ".streamlit/config.toml").read_text())
    values = {f"{part}.{key}": value for part in file for key, value in file[part].items()}
    assert values.items() <= (OPTIONS | {"server.address": "127.0.0.1"}).items()


def test_what_stops_the_start_is_said_plainly(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        for options, words in [
            (["--port", str(busy.getsockname()[1])], "is in use"),
            (["--public-url", "lab.example"], "such as https://"),
            (["--video-folder", str(tmp_path / "none")], "does not exist"),
        ]:
            ended = subprocess.run([*SERVE, *options], capture_output=True, text=True, cwd=ROOT)
            assert ended.returncode == 1 and words in ended.stderr
            assert len(ended.stderr.splitlines()) == 1
