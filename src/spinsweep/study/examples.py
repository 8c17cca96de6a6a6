"""The example studies that come with spinsweep."""

import os
from importlib import resources
from pathlib import Path

from spinsweep.errors import InputError
from spinsweep.study.faults import plain_word, shown, suggestion


def _files() -> dict[str, Path]:
    folder = Path(str(resources.files("spinsweep.data") / "examples"))
    files = sorted(folder.glob("*.yaml"), key=lambda file: (file.stem != "quickstart", file.stem))
    return {file.stem: file for file in files}


def _example_name(text: str) -> str:
    return plain_word(text).replace("_", "-")


def list_examples() -> dict[str, str]:
    """Each example's name, and the summary in its first line."""
    return {name: file.read_text("utf-8").partition("\n")[0].lstrip("# ") for name, file in _files().items()}


def example_path(name: str) -> Path:
    files, word = _files(), _example_name(name).removesuffix(".yaml")
    if word not in files:
        raise InputError(f"there is no example {shown(name)}; {suggestion(word, files)}")
    return files[word]


def find_study(path: str | os.PathLike[str]) -> Path:
    """The file at `path`, or else the example of that name."""
    text, files = os.fspath(path), _files()
    exists, is_folder = os.path.exists(text), os.path.isdir(text)  # noqa: PTH110, PTH112 (these never raise)
    if exists and not is_folder:
        return Path(text)
    if (word := _example_name(text)) in files:
        return files[word]
    if is_folder:
        raise InputError(f"{text}: this is a folder; give the study file in it")
    advice = "check the path" if os.sep in text or "." in text else suggestion(word, files)
    raise InputError(f"{text}: there is no such study file or example; {advice}")
