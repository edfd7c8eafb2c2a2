"""Bring into the site what the manual links to outside `docs`, so that one link serves in both."""

import posixpath
import re
from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).parent.parent
PAGES = {"README.md": "index.md", "CHANGELOG.md": "CHANGELOG.md"}


def on_files(files, config):
    data = [path for path in ROOT.glob("dictionaries/**/*") if path.suffix in (".toml", ".tsv", ".txt")]
    for path in [*(ROOT / name for name in [*PAGES, "LICENSE"]), *data]:
        name = path.relative_to(ROOT).as_posix()
        files.append(File.generated(config, PAGES.get(name, name), abs_src_path=str(path)))


def on_page_markdown(markdown, page, **_):
    folder = "" if page.file.src_uri in PAGES.values() else "docs"

    def on_site(link):
        name = posixpath.normpath(posixpath.join(folder, link[0]))
        return PAGES.get(name, name.removeprefix("docs/"))

    return re.sub(r"(?<=\]\()(?!http)[^)#]+", on_site, markdown)


def on_page_content(html, **_):
    """A docstring names a page as `docs/NAME.md`."""
    return re.sub(r"\bdocs/([\w-]+)\.md\b", r'<a href="\1.html">\1.md</a>', html)
