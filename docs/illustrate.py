"""Rebuilds docs/pictures by running the guide's examples."""

import contextlib
import re
import tempfile
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from PIL import Image

DOCS = Path(__file__).resolve().parent
BLOCK = re.compile(r"^```python\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def run(markdown: str, folder: Path, **names: Any) -> dict[str, Any]:
    """Executes the Python blocks in order, in `folder` and off screen, and returns the names they set."""
    plt.switch_backend("Agg")
    with contextlib.chdir(folder), plt.rc_context():
        for block in BLOCK.finditer(markdown):
            lines_above = "\n" * markdown.count("\n", 0, block.start(1))
            exec(lines_above + block[1], names)
    plt.close("all")
    return names


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        run((DOCS / "guide.md").read_text(encoding="utf-8"), Path(folder))
        for file in Path(folder).glob("*.png"):
            with Image.open(file) as picture:
                palette = picture.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE)
            palette.save(DOCS / "pictures" / file.name, optimize=True)


if __name__ == "__main__":
    main()
