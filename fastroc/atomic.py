"""Files that appear whole or not at all."""

import os
import shutil
import tempfile
from pathlib import Path


def write_atomically(path: str | os.PathLike[str], text: str) -> None:
    """Write `text` as UTF-8. An older file, or one that `path` links to, is replaced at the end."""
    target = Path(os.path.realpath(path))
    # Drafted in a folder, since a temporary file would be readable by its owner alone.
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".fastroc-") as folder:
        draft = Path(folder, target.name)
        draft.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")
        if target.is_file():
            shutil.copymode(target, draft)
        draft.replace(target)
