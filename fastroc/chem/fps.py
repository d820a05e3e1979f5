"""FPS files: a header of #key=value lines, then a fingerprint in hex and an id on each line."""

import numpy as np

from fastroc.chem.packed import MOST_BITS, Fingerprints, Settings
from fastroc.chem.text import PathLike, line_error, numbered_lines

# What a Morgan type may say besides its radius and size, and still be what `fingerprints` makes.
_PLAIN_MORGAN = {
    "useFeatures=0",
    "useChirality=0",
    "includeChirality=0",
    "useBondTypes=1",
    "includeRingMembership=1",
    "includeRedundantEnvironments=0",
    "countSimulation=0",
}


def read_fps(path: PathLike) -> Fingerprints:
    """The fingerprints and ids in an FPS file. RDKit is not needed."""
    header: dict[str, str] = {}
    settings = None
    packed, ids = bytearray(), []
    for number, line in numbered_lines(path):
        if line.startswith("#"):
            key, _, value = (part.strip() for part in line[1:].partition("="))
            if settings and key in ("num_bits", "type") and header.get(key) != value:
                raise line_error(path, number, f"{key} changes. Keep each kind in its own file.")
            header[key] = value
        elif line.strip():
            digits, *rest = line.split(None, 1)
            try:
                settings = settings or _settings(header, 4 * len(digits))
                packed += _row(digits, settings)
            except ValueError as error:
                raise line_error(path, number, str(error)) from None
            ids.append(rest[0].partition("\t")[0].strip() if rest else "")
    if settings is None:
        raise ValueError(f"{path} holds no fingerprints.")
    return Fingerprints(np.frombuffer(packed, "<u8").reshape(len(ids), -1), settings, ids=ids)


def _settings(header: dict[str, str], bits_in_first_row: int) -> Settings:
    stated = header.get("num_bits", str(bits_in_first_row))
    if not (stated.isdecimal() and 0 < int(stated) <= MOST_BITS):
        raise ValueError(f"num_bits must be from 1 to {MOST_BITS:,}, not {stated[:80]!r}.")
    n_bits = int(stated)
    name, *options = header.get("type", "").split() or [""]
    if name.startswith("RDKit-Morgan/"):
        match sorted(set(options) - _PLAIN_MORGAN - {f"fpSize={n_bits}"}):
            case [option] if (radius := option.removeprefix("radius=")).isdecimal():
                return Settings("morgan", n_bits, int(radius))
    return Settings(" ".join([name, *sorted(options)]) or None, n_bits)


def _row(digits: str, settings: Settings) -> bytes:
    try:
        row = bytes.fromhex(digits)
    except ValueError:
        raise ValueError(f"{digits[:40]!r} is not a fingerprint in pairs of hex digits.") from None
    spare = 8 * len(row) - settings.n_bits
    if not 0 <= spare < 8:
        raise ValueError(f"it has {8 * len(row):,} bits, but the file has {settings.n_bits:,}.")
    if row[-1] >> (8 - spare):
        raise ValueError(f"it sets a bit beyond the file's {settings.n_bits:,}.")
    return row.ljust(8 * settings.n_words, b"\0")
