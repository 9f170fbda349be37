import gzip
import os
import subprocess
import sys

import pytest

import pondera
from pondera.formats import packing, saving
from pondera.loading import decoded


@pytest.fixture
def asia():
    return pondera.example("asia")


@pytest.mark.parametrize("name", ["a.toml", "a.bif", "A.BIF", "a.toml.gz", "a.b.bif.GZ"])
def test_the_extension_picks_the_format(tmp_path, asia, name):
    pondera.save(asia, str(tmp_path / name))
    assert pondera.load(tmp_path / name) == asia
    assert (tmp_path / name).read_bytes().startswith(b"\x1f\x8b") == name.lower().endswith(".gz")


def spanish():
    model = pondera.Model()
    model.add_chance("Niño", {"no": 0.75, "sí": 0.25}, comment="Größe €\ncafé")
    model.add_chance("Test", ["a", "b"], parents=["Niño"], table=[[1, 0], [0.5, 0.5]])
    return model


@pytest.mark.parametrize("suffix", [".bif", ".net", ".elv", ".dne", ".xdsl", ".pgmx", ".xml"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_again_on_windows_means_the_same(tmp_path, suffix, encoding):
    text = saving.encoded(spanish(), path := tmp_path / f"Mi año{suffix.upper()}")[0].decode()
    if encoding != "utf-16":
        text = "\n" + text.replace("UTF-8", "windows-1252" if encoding == "cp1252" else "UTF-8")
    path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    model = pondera.load(path)
    assert model["Niño"].comment == "Größe €\ncafé"
    assert model.column("Niño") == {"no": 0.75, "sí": 0.25}


def test_utf_16_that_is_cut_short_is_refused(tmp_path):
    text = saving.encoded(spanish(), path := tmp_path / "a.bif")[0].decode()
    with pytest.raises(pondera.PonderaError, match="cut short"):
        decoded(text.encode("utf-16")[:-1], path)


def test_an_accent_that_is_encoded_in_two_ways_is_named(tmp_path):
    text = saving.encoded(spanish(), path := tmp_path / "a.bif")[0].decode()
    with pytest.raises(pondera.PonderaError, match="accents are encoded otherwise"):
        decoded(text.replace("sí", "si\u0301", 1).encode(), path)


def test_gzip_is_recognised_by_content(tmp_path, asia):
    pondera.save(asia, tmp_path / "a.bif")
    plain = (tmp_path / "a.bif").read_bytes()
    (tmp_path / "unpacked.bif.gz").write_bytes(plain)
    (tmp_path / "packed.bif").write_bytes(gzip.compress(plain))
    assert (
        pondera.load(tmp_path / "unpacked.bif.gz") == pondera.load(tmp_path / "packed.bif") == asia
    )


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.bif.gz", gzip.compress(b"network n { }")[:-9], r"a\.bif\.gz: the gzip data is damaged"),
        ("a.bif", b"network n { }\n\noops", r"a\.bif, line 3: 'oops'"),
        ("a.toml", b"format = 1\noops = 1", r"a\.toml, line 2: there is no key 'oops'"),
        ("a.txt", b"", r"a\.txt: .* must end in one of '\.toml'"),
    ],
    ids=["gzip", "bif", "toml", "extension"],
)
def test_an_error_names_the_file(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(pondera.PonderaError, match=message):
        pondera.load(tmp_path / name)


def test_a_missing_file_is_a_users_error(tmp_path):
    with pytest.raises(pondera.PonderaError, match=r"absent\.bif: .*Check the path"):
        pondera.load(tmp_path / "absent.bif")


def test_the_size_limit_holds_for_packed_files_and_for_saving(tmp_path, asia, monkeypatch):
    pondera.save(asia, tmp_path / "a.toml.gz")
    for module in saving, packing:
        monkeypatch.setattr(module, "LARGEST_FILE", 1000)
    with pytest.raises(pondera.PonderaError, match="unpacks to more than"):
        pondera.load(tmp_path / "a.toml.gz")
    with pytest.raises(pondera.PonderaError, match="not saved: it would pass the limit"):
        pondera.save(asia, tmp_path / "a.toml.gz")


def test_a_refused_or_failed_save_leaves_the_old_file_and_nothing_else(tmp_path, asia, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "a.bif"
    pondera.save(asia, path)
    with pytest.raises(pondera.PonderaError, match="not saved: BIF has no decisions"):
        pondera.save(pondera.example("decide-test"), path)
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(pondera.PonderaError, match="not saved: No space left"):
        pondera.save(pondera.example("milk-test"), path)
    assert list(tmp_path.iterdir()) == [path]
    assert pondera.load(path) == asia


def test_a_save_that_drops_form_warns(tmp_path):
    with pytest.warns(pondera.PonderaWarning, match=r"does not keep the gates.* of 'E'"):
        pondera.save(pondera.example("noisy-or"), tmp_path / "a.bif")


@pytest.mark.parametrize("name", ["a.toml", "a.bif"])
def test_files_are_utf_8_whatever_the_locale(tmp_path, name):
    model = pondera.Model()
    model.add_chance("Größe", {"小": 0.25, "大": 0.75})
    pondera.save(model, tmp_path / name)
    script = f"import pondera; pondera.save(pondera.load({name!r}), 'copy-{name}')"
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    env = os.environ | ascii_only
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=env, check=True)
    assert "Größe" in (tmp_path / f"copy-{name}").read_text(encoding="utf-8")
    assert pondera.load(tmp_path / f"copy-{name}") == model
