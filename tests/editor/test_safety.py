"""Who may reach the editor, and what it may reach."""

from contextlib import closing
from http.client import HTTPConnection

import psutil
import pytest
from playwright.sync_api import expect

import pondera
from pondera.editor.folder import Folder
from pondera.editor.workspace import Workspace

SOCKET = "/_nicegui_ws/socket.io/?EIO=4&transport=websocket&"
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


def status(server, path, **headers):
    with closing(HTTPConnection("127.0.0.1", int(server.port), timeout=60)) as connection:
        connection.request("GET", path, headers=headers)
        with connection.getresponse() as response:
            return response.status


def test_pages_and_the_socket_need_the_token_the_host_and_the_origin(serve):
    server = serve()
    for path, headers, welcome in ("/?", {}, 200), (SOCKET, UPGRADE, 101):
        right = f"{path}token={server.token}"
        assert status(server, right, **headers, Origin=server.origin) == welcome
        assert status(server, path, **headers) == 403
        assert status(server, f"{path}token=wr%C3%B6ng", **headers) == 403
        assert status(server, right, **headers, Host=f"other.example:{server.port}") == 403
        for origin in "http://other.example", "http://127.0.0.1:1", "null":
            assert status(server, right, **headers, Origin=origin) == 403
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} == {"127.0.0.1"}


@pytest.mark.parametrize("name", ["../other.toml", "link.toml", "up/other.toml", "{outside}"])
def test_nothing_outside_the_folder_is_read_or_written(folder, name):
    outside = folder.parent / "other.toml"
    pondera.save(pondera.example("asia"), outside)
    (folder / "link.toml").symlink_to(outside)
    (folder / "up").symlink_to(folder.parent)
    workspace, name = Workspace(Folder(folder)), name.format(outside=outside)
    with pytest.raises(pondera.PonderaError, match="outside"):
        workspace.open(name)
    with pytest.raises(pondera.PonderaError, match="outside"):
        workspace.add(pondera.Model()).save(name, overwrite=True)
    assert "xray" in Workspace(Folder(folder, outside)).open(name).model


def test_drafts_do_not_follow_a_link_out_of_the_folder(folder):
    (folder.parent / "elsewhere").mkdir()
    (folder / ".pondera").symlink_to(folder.parent / "elsewhere")
    workspace = Workspace(Folder(folder))
    document = workspace.add(pondera.example("asia"), is_unsaved=True)
    workspace.flush()
    assert list((folder.parent / "elsewhere").iterdir()) == []
    assert "not being kept" in workspace.troubles[document.key]


def test_names_stay_text(user, serve, folder):
    text = "<img class=planted src=x>{{1+1}}"
    model = pondera.Model(text, comment=text)
    model.add_decision(text, [text, "no"], comment=text)
    model.add_utility("U", parents=[text], table=[1, 0])
    pondera.save(model, folder / "m.toml")
    user.visit(serve("m.toml"))
    planted = user.page.locator(".planted")
    user.press("Query")
    user.select(text)
    user.open("U")
    expect(user.dialog.get_by_text(text)).to_have_count(2)
    expect(planted).to_have_count(0)
    user.press("Cancel")
    user.run("Best strategy")
    expect(user.side).to_contain_text(text)
    expect(planted).to_have_count(0)


def test_an_html_comment_is_shown_as_its_words(user, serve, folder):
    comment = "<html><body><p>From <b>a trial</b><img class=planted src=x></p></body></html>"
    pondera.save(pondera.Model(comment=comment), folder / "m.pgmx")
    user.visit(serve("m.pgmx"))
    expect(user.side.get_by_label("Comment")).to_have_value("From a trial")
    expect(user.page.locator(".planted")).to_have_count(0)
