"""A strategy is a function and a line. This one bisects for the temperature at which e = -1."""

import pytest
import tiny

import spinsweep
from spinsweep.running import rounds

STUDY = tiny.study({"sweeps": 400, "replicas": 64}, name="bisect", temperatures=[1.0, 5.0])


def bisect(study, done):
    if study.name != "bisect" or len(done) == 4:
        return None
    low, high = study.temperatures
    for (row,) in (archive.rows for archive in done):
        low, high = (row["temperature"], high) if row["energy"] < -1 else (low, row["temperature"])
    return spinsweep.Study(**study.resolved() | {"temperatures": (low + high) / 2})


def test_rounds_resume_after_a_kill_and_end_in_one_archive(tmp_path, monkeypatch):
    def killed(study, done):
        if len(done) == 2:
            raise KeyboardInterrupt
        return bisect(study, done)

    def run(strategy, study=STUDY, name="a.h5"):
        monkeypatch.setattr(rounds, "STRATEGIES", (strategy, rounds.once))
        listener = tiny.Listener()
        rounds.run_rounds(study, tiny.Options(tmp_path / name, "numpy"), observer=listener)
        return sum("up to date" in note for note in listener.notes)

    with pytest.raises(KeyboardInterrupt):
        run(killed)
    assert run(bisect) == 2
    assert [path.name for path in tmp_path.iterdir()] == ["a.h5"]
    # By enumeration, e of the 4 x 4 torus is -1.017 at T = 3, -0.625 at 4 and -0.776 at 3.5.
    assert spinsweep.open_archive(tmp_path / "a.h5").rows[0]["temperature"] == 3.25
    assert run(bisect) == 1
    assert run(bisect, tiny.study(), "plain.h5") == 0
    assert len(spinsweep.open_archive(tmp_path / "plain.h5").rows) == 3
