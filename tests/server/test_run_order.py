import subprocess
import sys

from tests.server.running import PATIENCE, ROOT

PAGE = """
import streamlit as st

st.text(f"The {st.query_params.get('round')} drawing")
st.fragment(lambda: st.text("Progress"), run_every=1)()
"""


def test_a_refresh_on_a_busy_server_does_not_swallow_the_page(tmp_path):
    (tmp_path / "page.py").write_text(PAGE)
    command = [sys.executable, "-m", "tests.server.busy_server", tmp_path / "page.py"]
    sent = subprocess.check_output(command, cwd=ROOT, text=True, timeout=PATIENCE)
    assert "The second drawing" in sent
    assert "auto_rerun" in sent
