from tests.server.running import Server
from tests.workspace.samples import add_scene
from uwdash.resources import DEMO_DATA
from uwdash.workspace import Workspace

BOXES = [(40, 10, 10, 200, 90), (3, 300, 200, 380, 260), (40, 500, 100, 700, 300)]


def test_a_crop_is_the_same_alone_and_in_a_group(tmp_path):
    workspace = Workspace(tmp_path / "workspace")
    video = add_scene(workspace, DEMO_DATA / "fish-pass")
    with Server(workspace) as server:

        def crop(boxes, **more):
            query = dict(
                zip(("frame", "x1", "y1", "x2", "y2"), zip(*boxes, strict=True), strict=True)
            )
            return server.client.get(f"/api/review/videos/{video.id}/crop", params=query | more)

        alone = [crop([box]).raise_for_status().content for box in BOXES]
        assert len(set(alone)) == len(BOXES)
        assert [crop(BOXES, index=n).content for n in range(len(BOXES))] == alone
        for wrong in ({"index": 3}, {"index": -1}, {"x1": 5}, {"frame": [1, 2, 10**6]}):
            assert crop(BOXES, **wrong).status_code == 400
