"""Prints what a browser gets when a refresh reaches the server before it has sent the page."""

import asyncio
import sys

from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime import Runtime, RuntimeConfig
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager

from uwdash.server.run_order import deliver_before_refreshing


class Browser:
    client_context = None

    def __init__(self):
        self.messages = asyncio.Queue()

    def write_forward_msg(self, message):
        self.messages.put_nowait(message)

    async def until_finished(self, status):
        got = [await self.messages.get()]
        while not (got[-1].HasField("script_finished") and got[-1].script_finished == status):
            got.append(await self.messages.get())
        return got


async def main(page):
    deliver_before_refreshing()
    runtime = Runtime(
        RuntimeConfig(
            script_path=page,
            media_file_storage=MemoryMediaFileStorage("/media"),
            uploaded_file_manager=MemoryUploadedFileManager("/upload"),
        )
    )
    await runtime.start()
    browser = Browser()
    session = runtime._session_mgr.get_session_info(runtime.connect_session(browser, {})).session
    session.request_rerun(ClientState())
    first = await browser.until_finished(ForwardMsg.FINISHED_SUCCESSFULLY)
    [timer] = (message.auto_rerun for message in first if message.HasField("auto_rerun"))

    session.request_rerun(ClientState(query_string="round=second"))
    session._scriptrunner._script_thread.join()  # Blocks the event loop, as other users would.
    session.request_rerun(ClientState(fragment_id=timer.fragment_id, is_auto_rerun=True))
    print(await browser.until_finished(ForwardMsg.FINISHED_FRAGMENT_RUN_SUCCESSFULLY))
    runtime.stop()
    await runtime.stopped


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
