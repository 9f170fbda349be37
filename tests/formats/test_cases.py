import pytest

import pondera


def test_cases_come_back_from_their_file_and_replace_nothing(tmp_path):
    model, other = pondera.example("asia"), pondera.example("asia")
    model.set_case("Größe", {"xray": {"yes": 0.8, "no": 0.2}, "smoke": "no"})
    model.set_case("Monday", {"asia": "yes"})
    other.set_case("Monday", {"asia": "no"})
    pondera.save_cases(model, tmp_path / "cases.toml")
    assert pondera.load_cases(other, tmp_path / "cases.toml") == ["Größe", "Monday 2"]
    assert other.cases == {**model.cases, "Monday": {"asia": "no"}, "Monday 2": {"asia": "yes"}}


def test_a_wrong_case_names_its_line_and_adds_none(tmp_path):
    (tmp_path / "c.toml").write_text('format = 1\n[cases.a]\nasia = "no"\n[cases.b]\nxray = "yess"')
    model = pondera.example("asia")
    with pytest.raises(pondera.PonderaError, match=r"c\.toml, line 5: .*Did you mean 'yes'"):
        pondera.load_cases(model, tmp_path / "c.toml")
    assert model == pondera.example("asia")
