import os
import shutil
import stat
import tempfile
from pathlib import Path

import pytest
import tiny
from processes import Host

import spinsweep
from spinsweep.archive import files
from spinsweep.archive.files import shared_with_group

GROUP = 60000
AS_USER = """
import os, signal, sys, tiny
from pathlib import Path
tiny.run(tiny.study(), Path(f"{sys.argv[1]}.h5"))  # imports all, while it still may
os.setgroups([60000]), os.setgid(int(sys.argv[1])), os.setuid(int(sys.argv[1])), os.umask(0o022)
output = Path(sys.argv[2])

def die(count):
    if count == 2 and "die" in sys.argv:
        next(output.parent.glob("*.work/*/checkpoint*")).with_suffix(".part").write_text("half")
        os.kill(os.getpid(), signal.SIGKILL)

listener = tiny.Listener(die)
tiny.run(tiny.study(), output, listener, checkpoint_every=0)
print(listener.notes, listener.warnings)
"""


@pytest.mark.parametrize(("folder_mode", "expected"), [(0o775, 0o664), (0o755, 0o644)])
def test_the_group_may_write_only_where_it_may_write_to_the_folder(tmp_path, folder_mode, expected):
    tmp_path.chmod(folder_mode)
    for name in ("file", "linked"):
        (tmp_path / name).touch()
        (tmp_path / name).chmod(0o644)
    (tmp_path / "link").symlink_to("linked")
    for name in ("file", "link", "absent"):
        assert shared_with_group(tmp_path / name) == tmp_path / name
    assert [stat.S_IMODE((tmp_path / name).stat().st_mode) for name in ("file", "linked")] == [expected, 0o644]


@pytest.mark.skipif(os.name == "nt" or os.getuid() != 0, reason="only root can act as two users")
def test_a_second_account_resumes_the_first_ones_killed_run(tmp_path):
    with tempfile.TemporaryDirectory() as results, Host(tmp_path) as host:
        shutil.chown(results, group=GROUP)
        Path(results).chmod(0o775)
        output = Path(results, "new", "a.h5")
        host.env["PYTHONPATH"] = str(Path(tiny.__file__).parent)
        host.start_python("-c", AS_USER, 60001, output, "die").finish(-9)
        second = host.start_python("-c", AS_USER, 60002, output).finish()
        assert "Resuming" in second.out and "redone" not in second.out
        assert list(output.parent.iterdir()) == [output]
        tiny.assert_same_results(spinsweep.open_archive(output), spinsweep.open_archive(tmp_path / "60002.h5"))


def refuse_as_windows_does(patch, path, times):
    replace, refusals = Path.replace, iter(range(times))

    def refusing(self, target):
        if target == path and next(refusals, None) is not None:
            error = PermissionError(13, "Access is denied")
            error.winerror = 5
            raise error
        return replace(self, target)

    patch.setattr(Path, "replace", refusing)


def test_an_archive_that_is_open_on_windows_says_to_close_it_and_loses_no_work(tmp_path, monkeypatch):
    old, study = tiny.run(tiny.study(), tmp_path / "a.h5"), tiny.study(seed=1)
    with monkeypatch.context() as patch:
        patch.setattr(files, "PATIENCE", 0.1)
        refuse_as_windows_does(patch, old.path, 10**6)
        with pytest.raises(spinsweep.SpinsweepError, match=r"a\.h5 cannot be replaced.*Close it"):
            tiny.run(study, old.path, overwrite=True)
    old.verify()
    refuse_as_windows_does(monkeypatch, old.path, 3)  # as a virus scanner does, for a moment
    listener = tiny.Listener()
    assert tiny.run(study, old.path, listener, overwrite=True).study == study
    assert listener.shares == []
