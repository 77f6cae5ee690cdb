"""Keeps a refresh from swallowing the end of the page that was drawn before it.

Streamlit discards what a finished script has not yet delivered as soon as a fragment starts
another. On a busy server that can be the whole page with its timers, which then never updates.
"""

from functools import cache

from streamlit.runtime.app_session import AppSession, AppSessionState
from streamlit.runtime.scriptrunner import RerunData


@cache
def deliver_before_refreshing() -> None:
    start = AppSession._create_scriptrunner

    def start_in_turn(self: AppSession, initial_rerun_data: RerunData) -> None:
        finished = self._scriptrunner

        def resume() -> None:
            if self._state == AppSessionState.SHUTDOWN_REQUESTED:
                return
            if self._scriptrunner is None or self._scriptrunner is finished:
                start(self, initial_rerun_data)
            elif not self._scriptrunner.request_rerun(initial_rerun_data):
                start_in_turn(self, initial_rerun_data)

        if finished is None:
            start(self, initial_rerun_data)
        else:
            # Its messages wait in the event loop's queue, so this comes after them.
            self._event_loop.call_soon(resume)

    AppSession._create_scriptrunner = start_in_turn  # type: ignore[method-assign]
