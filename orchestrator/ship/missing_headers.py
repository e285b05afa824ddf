"""Prefab modules that no app can call, for want of a header."""

from collections.abc import Iterator

from orchestrator.audit import Finding
from orchestrator.audit.wording import listing
from orchestrator.dist import layout
from orchestrator.formats.elf import Elf
from orchestrator.ship.prefab import modules
from orchestrator.ship.release import Release


def missing_headers(release: Release) -> Iterator[Finding]:
    """The headers of a recipe that it links declare nothing of its own libraries."""
    build = release.builds[0]
    headers = set(map(str, build.files_under(layout.HEADERS)))
    if headers.difference(build.linked_files):
        return
    bare = [each for each in modules(build) if not (headers and str(each) in build.linked_files)]
    if not bare:
        return
    exports = (name for each in bare for name in Elf.open(release.dist / each).exports)
    is_for_java = any(name.startswith(("Java_", "JNI_OnLoad")) for name in exports)
    yield Finding(
        code="no-headers",
        severity="note" if is_for_java else "warning",
        message=f"Prefab offers {listing(each.name for each in bare)} with no header to include",
        fix="if an app's C or C++ code calls it, add to the recipe: "
        'files = [{ source = "NAME", path = "include", to = "include" }]',
    )
