"""Choosing what to package from dist/, and checking it against the reports."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path, PurePosixPath

from orchestrator.android.abi import ABIS
from orchestrator.dist import layout
from orchestrator.dist.report import Build, Maven
from orchestrator.errors import InputError, UsageError, nearest
from orchestrator.ship.agreement import check_agreement
from orchestrator.system.files import file_sha256


@dataclass(frozen=True)
class Release:
    """One recipe's builds, which agree with each other and with the files in `dist`."""

    dist: Path
    builds: Sequence[Build]

    @property
    def name(self) -> str:
        return self.builds[0].recipe

    @property
    def api(self) -> int:
        return self.builds[0].api

    @property
    def maven(self) -> Maven | None:
        return self.builds[0].maven

    def files_under(self, folder: PurePosixPath) -> dict[PurePosixPath, Path]:
        """What any of the builds put in `folder`, keyed by the path from there."""
        places = (place for build in self.builds for place in build.files_under(folder))
        return {place.relative_to(folder): self.dist / place for place in places}


def debug_symbols(build: Build) -> list[PurePosixPath]:
    """Those of its libraries; a program's are of no use to an app."""
    names = {library.name for library in build.libraries}
    return [place for place in build.files_under(layout.symbols(build.abi)) if place.name in names]


def _shipped(build: Build) -> Iterator[PurePosixPath]:
    yield from build.libraries
    yield from debug_symbols(build)
    for folder in (layout.HEADERS, layout.JAVA, layout.ASSETS, layout.licenses()):
        yield from build.files_under(folder)


def _damage(dist: Path, place: PurePosixPath, hash_by_abi: Mapping[str, str]) -> str | None:
    if not (dist / place).is_file():
        return "is missing"
    actual = file_sha256(dist / place)
    if not (others := [abi for abi, sha256 in hash_by_abi.items() if sha256 != actual]):
        return None
    if len(others) == len(hash_by_abi):
        return "has changed since it was built"
    return f"must be the same for every ABI, but {', '.join(others)} built another"


def _check_files(dist: Path, builds: Sequence[Build], unlisted: Sequence[Path]) -> None:
    hashes: dict[PurePosixPath, dict[str, str]] = {}
    for build in builds:
        for place in _shipped(build):
            hashes.setdefault(place, {})[build.abi] = build.files[str(place)]
    problems = [
        f"{place} {damage}" for place in hashes if (damage := _damage(dist, place, hashes[place]))
    ]
    # Without this, an ABI whose report got lost would silently drop out of the package.
    recipe, names = builds[0].recipe, {place.name for place in builds[0].libraries}
    problems += [
        f"{layout.libraries(abi) / name} is there, but {layout.report(recipe, abi)} is not"
        for abi in sorted(ABIS.keys() - {build.abi for build in builds})
        for name in sorted(names)
        if dist / layout.libraries(abi) / name in unlisted
    ]
    if problems:
        raise InputError(
            f"{dist} does not hold what the reports of {recipe} say",
            detail="\n".join(problems),
            fix="merge each job's whole dist/, or build every ABI again with the same tools, "
            "into an empty folder",
        )


def releases(dist: Path, builds: Sequence[Build], recipe: str | None) -> list[Release]:
    """One for `recipe`, or for each recipe that made shared libraries."""
    by_recipe = {name: list(group) for name, group in groupby(builds, lambda b: b.recipe)}
    unlisted = strays(dist, builds)
    if recipe is not None:
        if recipe not in by_recipe:
            raise UsageError(f"{dist} holds no build of {recipe}", fix=nearest(recipe, by_recipe))
        builds = by_recipe[recipe]
    names = dict.fromkeys(build.recipe for build in builds if build.libraries)
    if not names:
        raise InputError(
            f"{recipe or ', '.join(by_recipe)} built no shared library, so an AAR would be empty",
            fix='link it into a recipe of your own with `recipes = ["..."]`, and package that',
        )
    for name in names:
        check_agreement(by_recipe[name])
        _check_files(dist, by_recipe[name], unlisted)
    return [Release(dist, by_recipe[name]) for name in names]


def strays(dist: Path, builds: Sequence[Build]) -> list[Path]:
    """Libraries in jniLibs/ that no build put there."""
    listed = {dist / place for build in builds for place in build.libraries}
    found = (file for abi in ABIS for file in (dist / layout.libraries(abi)).glob("[!.]*.so"))
    return sorted(set(found) - listed)
