import pytest

from pondera import TooLarge
from pondera.base import memory


@pytest.mark.parametrize(("limit", "fits"), [("max\n", True), (f"{2**27}\n", False)])
def test_a_container_s_limit_counts(tmp_path, monkeypatch, limit, fits):
    monkeypatch.setattr(memory, "_CONTAINER_LIMIT", tmp_path / "memory.max")
    (tmp_path / "memory.max").write_text(limit)
    assert memory.fits(2**27) == fits


def test_a_size_beyond_floating_point_is_still_refused_by_name():
    with pytest.raises(TooLarge, match=r"the job needs .* EiB of memory, and .* is free\. Do less"):
        memory.require(10**400, "the job", "Do less.")
