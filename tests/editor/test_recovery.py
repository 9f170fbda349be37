"""Work is not lost, neither the user's nor that of whoever else writes the file."""

import json
import os
import time

import pytest
from playwright.sync_api import expect

import pondera
from pondera.editor.folder import Folder
from pondera.editor.workspace import Workspace
from pondera.examples import copy_example


def test_unsaved_work_survives_a_reload_and_a_kill(user, serve, folder):
    server = serve("disease-test")
    user.visit(server)
    user.add("chance", "Größe", (850, 600))
    user.page.reload()
    expect(user.node("Größe")).to_be_visible()
    deadline = time.monotonic() + 30
    while not any("Größe" in d.read_text("utf-8") for d in folder.glob(".pondera/*.draft")):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    user.page.goto("about:blank")
    server.kill()
    user.visit(serve())
    user.start("Unsaved changes")
    expect(user.node("Größe")).to_be_visible()
    expect(user.arrow("Disease", "Test")).to_have_count(1)
    user.press("Undo")
    expect(user.node("Chance")).to_be_visible()


@pytest.mark.parametrize(("size", "steps"), [(0, 50), (200_000, 2), (600_000, 0)])
def test_a_draft_keeps_the_last_steps_that_there_is_room_for(folder, size, steps):
    first, model = Workspace(Folder(folder)), pondera.example("disease-test")
    model.comment = "x" * size
    document = first.add(model)
    for step in range(60):
        document.edit(lambda model, step=step: model.describe("Test", title=f"Step {step}"))
    document.undo()
    first.flush()
    [draft] = folder.glob(".pondera/*.draft")
    draft.write_text(json.dumps(json.loads(draft.read_bytes()) | {"owner": [os.getpid(), 1.0]}))
    second = Workspace(Folder(folder))
    second.flush()
    [again] = second.documents.values()
    assert again.model == document.model
    assert [*again.past] == [*document.past][59 - steps :]


def test_a_file_changed_on_disk_is_noticed_and_not_overwritten(user, serve, folder):
    pondera.save(pondera.example("disease-test"), folder / "m.toml")
    user.visit(serve("m.toml"))
    user.add("chance", "Mine", (850, 600))
    pondera.save(pondera.example("asia"), folder / "m.toml")
    expect(user.page.get_by_text("The file has changed on disk")).to_be_visible()
    user.press("Save")
    expect(user.dialog).to_contain_text("Overwrite it?")
    user.press("Cancel")
    assert pondera.load(folder / "m.toml") == pondera.example("asia")
    user.press("Load it")
    expect(user.node("xray")).to_be_visible()
    user.press("Undo")
    expect(user.node("Mine")).to_be_visible()


def test_a_short_file_is_kept_and_its_nodes_are_saved_beside_it(user, serve, folder):
    copy_example("sick-sicker", folder / "m.toml")
    short = (folder / "m.toml").read_bytes()
    user.visit(serve("m.toml"))
    user.type("Cycle length", "1 month", user.side)
    expect(user.page.get_by_text("built for cycles of 1 year").first).to_be_visible()
    user.type("Name", "Mine", user.side)
    user.press("Save")
    expect(user.dialog).to_contain_text("m.toml keeps its [cohort]")
    user.dialog.get_by_role("button", name="Save").click()
    expect(user.page.locator(".tab.current a")).to_have_text("m-nodes.toml")
    saved = pondera.load(folder / "m-nodes.toml")
    assert (saved.name, saved.timing.cycle) == ("Mine", "1 year")
    assert (folder / "m.toml").read_bytes() == short


def test_an_upload_can_be_downloaded_in_another_format(user, serve, tmp_path):
    pondera.save(pondera.example("asia"), tmp_path / "asia.bif.gz")
    user.visit(serve())
    with user.page.expect_file_chooser() as chooser:
        user.press("Upload…")
    chooser.value.set_files(tmp_path / "asia.bif.gz")
    expect(user.node("xray")).to_be_visible()
    with user.page.expect_download() as download:
        user.menu("File", "Download as .pgmx")
    download.value.save_as(tmp_path / download.value.suggested_filename)
    again = pondera.load(tmp_path / "asia.pgmx")
    assert round(pondera.infer(again)["lung"]["yes"], 6) == 0.055


def test_a_draft_belongs_to_the_editor_that_is_still_running(folder):
    first = Workspace(Folder(folder))
    document = first.add(pondera.example("asia"))
    first.close(document)
    document.edit(lambda model: model.remove_node("xray"))  # in a tab that still shows it
    first.flush()
    assert len(list(folder.glob(".pondera/*.draft"))) == 1
    assert Workspace(Folder(folder)).documents == {}


def test_the_list_of_recent_files_is_not_written_through_a_link(folder):
    pondera.save(pondera.example("asia"), folder / "a.toml")
    (folder / ".pondera").mkdir()
    (folder / ".pondera" / "recent.json").symlink_to(folder / "a.toml")
    workspace = Workspace(Folder(folder))
    workspace.open("a.toml")
    workspace.flush()
    assert pondera.load(folder / "a.toml") == pondera.example("asia")
