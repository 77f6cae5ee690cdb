"""The features in a browser, from a click or the opening of a link until the result is shown."""

from playwright.sync_api import Page

from benchmarks.browsing import await_first, await_page, await_pictures
from benchmarks.interfaces.features import TRIALS, Case, Work
from uwdash.workspace import Workspace


class Pages:
    def __init__(self, workspace: Workspace, page: Page, address: str) -> None:
        self.workspace, self.page, self.address = workspace, page, address

    def read(self, case: Case, format: str) -> Work:
        self._open(f"videos?video={self._id(case)}&section=annotations")

        def work() -> None:
            chooser = self.page.locator("[rendered] [type=file]:not([webkitdirectory])").last
            chooser.set_input_files(case.annotations(format))
            await_first(self.page.get_by_text(f"{case.boxes:,} rows read"))

        return work

    def track(self, case: Case, tracker: str) -> Work:
        self._open(f"run?on={self._id(case)}&with={tracker}")
        return self._press("Run", "1 run, 1 cached")

    def score(self, case: Case) -> Work:
        return self._link(f"?videos={self._id(case)}&iou=0.4", ".st-key-table-leaderboard")

    def intervals(self, case: Case) -> Work:
        return self._link(f"?videos={self._id(case)}&tab=pair", ".st-key-table-paired-comparison")

    def crops(self, case: Case) -> Work:
        def work() -> None:
            self.page.goto(f"{self.address}/species?videos={self._id(case)}&kind=fn")
            await_pictures(self.page)

        return work

    def preview(self, case: Case) -> Work:
        return self._link(f"review?videos={self._id(case)}", ".player video")

    def overlay(self, case: Case) -> Work:
        run = self.workspace.runs(video := self.workspace.video(case.name))[0]
        return self._link(f"track?run={run.id}&basis={video.basis_id}", "video")

    def report(self, case: Case) -> Work:
        self._open(f"?videos={self._id(case)}")

        def work() -> None:
            with self.page.expect_download() as download:
                self.page.get_by_role("button", name="Download the report").click()
            download.value.path()

        return work

    def tune(self, case: Case) -> Work:
        self._open(f"tune?on={self._id(case)}&tracker=bytetrack&trials={TRIALS}")
        return self._press("Start the search", f"Held out: {case.name},")

    def _id(self, case: Case) -> str:
        return self.workspace.video(case.name).id

    def _open(self, link: str) -> None:
        self.page.goto(f"{self.address}/{link}")
        await_page(self.page)

    def _link(self, link: str, result: str) -> Work:
        def work() -> None:
            self.page.goto(f"{self.address}/{link}")
            await_first(self.page.locator(result))

        return work

    def _press(self, button: str, result: str) -> Work:
        def work() -> None:
            self.page.get_by_role("button", name=button, exact=True).click()
            await_first(self.page.get_by_text(result))

        return work
