"""Writing an export, without losing a file that an earlier export did not write."""

import json
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import Final

from boundcheck.language.diagnostics import InputError, Span, error

_MANIFEST: Final = ".boundcheck-export"  # each file that was written, with its digest
_FORMAT: Final = 1


def require_free(folder: Path) -> None:
    """Fail before any long work, if the folder cannot be one."""
    if folder.exists() and not folder.is_dir():
        raise _refusal(folder, "it is not a folder")


def write_folder(folder: Path, files: Mapping[str, str]) -> None:
    contents = {name: text.encode() for name, text in files.items()}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        earlier = _unchanged(folder)
        for name in contents.keys() - earlier:
            if (folder / name).exists() or (folder / name).is_symlink():
                raise _refusal(folder, f"its {name} was edited, or is not from an export")
        for name in earlier:
            (folder / name).unlink()
        digests = {name: sha256(content).hexdigest() for name, content in contents.items()}
        (folder / _MANIFEST).write_text(json.dumps({"format": _FORMAT, "files": digests}), "utf-8")
        for name, content in contents.items():
            (folder / name).write_bytes(content)
    except OSError as fault:
        raise _refusal(folder, fault.strerror or str(fault)) from None


def _unchanged(folder: Path) -> set[str]:
    try:
        digests = dict(json.loads((folder / _MANIFEST).read_bytes())["files"])
    except (FileNotFoundError, LookupError, TypeError, ValueError):
        return set()
    written = (path for path in folder.iterdir() if path.name in digests and path.is_file())
    return {p.name for p in written if sha256(p.read_bytes()).hexdigest() == digests[p.name]}


def _refusal(folder: Path, reason: str) -> InputError:
    return error(Span(str(folder)), f"cannot write to {folder}: {reason}", "name another with -o")
