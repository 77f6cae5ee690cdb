"""Streamlit's settings, the same however the server is started."""

from streamlit import config

from uwdash.ui.theme import THEME

OPTIONS = {
    "browser.gatherUsageStats": False,
    "client.allowedOrigins": [],
    "client.showErrorDetails": "type",
    "client.showErrorLinks": False,
    "client.toolbarMode": "viewer",
    "global.developmentMode": False,
    "logger.hideWelcomeMessage": True,
    # Quick reruns overlap, and an earlier click could then overwrite a later one.
    "runner.fastReruns": False,
    "runner.magicEnabled": False,
    # A full collection after every rerun takes longer than most of our reruns.
    "runner.postScriptGC": False,
    "server.allowRunOnSave": False,
    # The gate handles a sub-path, for Streamlit's routes and ours alike.
    "server.baseUrlPath": "",
    "server.enableAgentApi": False,
    "server.enableCORS": True,
    "server.enableStaticServing": False,
    "server.fileWatcherType": "none",
    "server.headless": True,
    "server.scriptHealthCheckEnabled": False,
}


def apply_options() -> None:
    for name, value in (THEME | OPTIONS).items():
        config.set_option(name, value)
