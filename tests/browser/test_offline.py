from ipaddress import ip_address

import psutil

from tests.browser.driving import visit


def test_the_demo_reaches_nothing_outside_the_machine(finished_demo, demo_server, page):
    """The `page` fixture watches the browser. This watches the server and its workers."""
    visit(page, demo_server.url)
    page.goto(f"{demo_server.url}/api/docs")
    [first_start] = finished_demo.parent.glob("*.connections")
    assert first_start.read_text().count("started") > 1
    logs = first_start.read_text() + demo_server.connections.read_text()
    notes = [line.split() for line in logs.splitlines()]
    assert [str(demo_server.process.pid), "started"] in notes
    assert {what for _, what in notes} <= {"started", "127.0.0.1", "::1", "localhost"}
    server = psutil.Process(demo_server.process.pid)
    for process in (server, *server.children(recursive=True)):
        ends = [end for one in process.net_connections() for end in (one.laddr, one.raddr) if end]
        assert all(ip_address(end.ip).is_loopback for end in ends)
