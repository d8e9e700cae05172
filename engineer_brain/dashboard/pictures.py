"""The pictures in a note. They travel inside the page, so no route serves files, and in an `<img>` no SVG can run."""

import base64
from pathlib import Path, PurePosixPath

from engineer_brain.core.errors import RefusedError

LARGEST_PICTURE = 5_000_000
MOST_BYTES_A_PAGE = 20_000_000

_MEDIA_TYPES = {f".{name}": name for name in ("avif", "bmp", "gif", "jpeg", "png", "webp")}
_MEDIA_TYPES |= {".jpg": "jpeg", ".svg": "svg+xml"}


def is_picture(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in _MEDIA_TYPES


class Pictures:
    """Reads the pictures of one page."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._room = MOST_BYTES_A_PAGE

    def address(self, path: str) -> str:
        """Return the picture at `path` in the notes folder as a `data:` address. Raises `RefusedError`."""
        try:
            file = (self._folder / path).resolve()
            if not file.is_relative_to(self._folder) or not file.is_file():
                raise RefusedError("it is not in the notes folder", "Copy it there.")
            size = file.stat().st_size
            if size > LARGEST_PICTURE:
                raise RefusedError(f"it is over {LARGEST_PICTURE // 10**6} MB", "Scale it down.")
            if size > self._room:
                raise RefusedError(f"a note shows {MOST_BYTES_A_PAGE // 10**6} MB of pictures", "Split the note.")
            data = file.read_bytes()
        except (OSError, RuntimeError) as error:  # the latter for a loop of links
            raise RefusedError("it cannot be read", "Check its permissions.") from error
        self._room -= size
        return f"data:image/{_MEDIA_TYPES[PurePosixPath(path).suffix.lower()]};base64,{base64.b64encode(data).decode()}"
