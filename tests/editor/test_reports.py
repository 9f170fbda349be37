"""The panels for transitions and for the report."""

from playwright.sync_api import expect

import pondera


def test_a_matrix_is_shown_and_both_files_are_downloaded(user, serve, folder):
    pondera.save(pondera.example("hiv"), folder / "mine.toml")
    user.visit(serve("mine.toml"))
    user.menu("Analyse", "Transitions")
    user.press("Run", user.side)
    expect(user.side.locator(".result table")).to_contain_text("0.7215")
    expect(user.side.locator(".result svg")).to_contain_text("0.7215")
    user.choose("Strategy", "combination", user.side)
    expect(user.side.locator(".result table")).to_contain_text("0.8582")
    user.menu("Analyse", "Report")
    user.type("Horizon", "7", user.side)
    for what, start in ("report", b"<!DOCTYPE html>"), ("workbook", b"PK"):
        with user.page.expect_download() as download:
            user.press(f"Download the {what}", user.side)
        assert download.value.path().read_bytes().startswith(start)
        assert what == "workbook" or b"Horizon: 7 cycles" in download.value.path().read_bytes()
