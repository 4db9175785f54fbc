"""What the scripts that generate parts of files have in common."""

import re
import sys
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).parents[1]
CHART = ROOT / "charts/shm-injector"


def fill_marked(page: str, parts: dict[str, str]) -> str:
    """Puts each part between <!-- generated: NAME --> and <!-- end -->."""
    marked = re.compile(r"(<!-- generated: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)
    return marked.sub(lambda found: f"{found[1]}{parts[found[2]]}\n{found[3]}", page)


def update(file: Path, render: Callable[[str], str], source: str) -> None:
    """Rewrites the file with `render`. With --check, it only fails if the file is out of date."""
    old = file.read_text()
    new = render(old)
    if new == old:
        return  # Writing a header again would have the build compile all that includes it.
    if sys.argv[1:] == ["--check"]:
        sys.exit(f'{file.relative_to(ROOT)} differs from {source}: run "make manifests"')
    file.write_text(new)
