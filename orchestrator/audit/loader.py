"""How the loader binds imports, for one ABI, on every API level at once."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from orchestrator.android.levels import Levels, below, since
from orchestrator.android.platform import device_symbols, public_libraries
from orchestrator.audit.dependencies import Dependencies, Outside
from orchestrator.audit.library import Library
from orchestrator.audit.matching import library_levels, platform_levels
from orchestrator.formats.elf_symbols import Symbol

GROUPS_SINCE = 23
"""Before this level a library sees only its direct dependencies, and none is global."""

Gaps = dict[Symbol, Levels]
"""Imports that do not bind, each with the levels on which it does not."""

# What a library that we cannot see may define. Any other may define anything.
_NAMES_OF = {r"libpython3.*": r"_?Py", r"libOpenCL.*": r"cl[A-Z]"}
# On devices these two are one library.
_ALSO_GIVES = {"libGLESv2.so": "libGLESv3.so"}
# What system libraries need in turn. Any that is not listed needs all three.
_SYSTEM_NEEDS = {"libdl.so": (), "libc.so": ("libdl.so",), "libm.so": ("libc.so", "libdl.so")}


@dataclass
class Scope:
    libraries: list[Library]
    system: set[str] = field(default_factory=set)
    unknown: set[str] = field(default_factory=set)
    """Dependencies whose symbols cannot be read."""


@dataclass
class Verdict:
    """What becomes of one library's imports."""

    gaps: Gaps = field(default_factory=dict)
    """Those that make a root fail."""
    failing_roots: list[Library] = field(default_factory=list)
    through: list[Library] = field(default_factory=list)
    """It loads when one of these is opened, though not by itself."""
    after: list[Library] = field(default_factory=list)
    """It loads only once these global libraries have been."""
    borrowed: list[str] = field(default_factory=list)
    """The imports that it owes to `through` or `after`."""
    second_hand: list[str] = field(default_factory=list)
    """Imports that only a system library's own dependency defines. Android 9 searches those,
    the newest loaders do not, and the level at which that changed is not known."""


class Loader:
    def __init__(
        self,
        dependencies: Dependencies,
        levels: Levels,
        opened_after: Iterable[tuple[Library, Library]] = (),
    ) -> None:
        """Each pair in `opened_after` is a library, and one that is known to be opened earlier."""
        self.dependencies, self.levels = dependencies, levels
        self._globals = [
            library
            for library in dependencies.libraries
            if library.elf.is_global and library.name not in public_libraries()
        ]
        self._earlier: dict[Library, list[Library]] = {}
        for library, earlier in opened_after:
            loaded = dependencies.groups[earlier].links
            self._earlier.setdefault(library, []).extend(filter(self._globals.__contains__, loaded))

    @cached_property
    def verdicts(self) -> Mapping[Library, Verdict]:
        return {library: self._verdict(library) for library in self.dependencies.libraries}

    def scope(self, root: Library, members: Iterable[Library] | None = None) -> Scope:
        """All that is in reach when `root` is opened, or only what `members` need directly."""
        group = self.dependencies.groups[root]
        members = list(group.links if members is None else members)
        direct = (target for member in members for target in group.links[member].values())
        libraries = dict.fromkeys([*members, *(t for t in direct if isinstance(t, Library))])
        system = group.outside(Outside.SYSTEM, of=members)
        # A packaged stand-in for a system library gives way to it on newer devices.
        system |= {library.name for library in libraries} & public_libraries().keys()
        system |= {_ALSO_GIVES[name] for name in system & _ALSO_GIVES.keys()}
        unknown = group.outside(Outside.ABSENT, Outside.TAKEN_ON_TRUST, of=members)
        return Scope(list(libraries), system, unknown)

    @cached_property
    def _openable_globals(self) -> list[Library]:
        """The global libraries, less those that wait for each other in a circle."""

        def unbound(root: Library, earlier: list[Library]) -> list[Gaps]:
            scope = self.scope(root)
            members, scope.libraries = scope.libraries, [*scope.libraries, *earlier]
            everything = (
                (member, dict.fromkeys(member.lookups, self.levels)) for member in members
            )
            return [self._bind(member, gaps, scope, self.levels) for member, gaps in everything]

        waiting = {library: unbound(library, self._globals) for library in self._globals}
        opened: list[Library] = []
        while ready := [each for each, best in waiting.items() if unbound(each, opened) == best]:
            opened += ready
            waiting = {each: best for each, best in waiting.items() if each not in ready}
        return opened

    def _verdict(self, library: Library) -> Verdict:
        old, new = self.levels & below(GROUPS_SINCE), self.levels & since(GROUPS_SINCE)
        gaps = dict.fromkeys(library.lookups, self.levels)
        gaps = self._bind(library, gaps, self.scope(library, [library]), self.levels)
        if not gaps:
            return Verdict()
        alone = self._bind(library, gaps, self.scope(library), new)
        parents = self.dependencies.reached_from[library]
        verdict = Verdict()
        for root in filter(self.dependencies.roots.__contains__, parents if alone else ()):
            scope = self.scope(root)
            scope.libraries += self._earlier.get(root, [])
            left = self._bind(library, alone, scope, new)
            if root.is_executable:
                left = self._bind(library, left, Scope([root]), old)
            if root is not library and _beyond(alone, left, new):
                verdict.through.append(root)
                verdict.borrowed += _beyond(alone, left, new)
            for other in self._openable_globals if left and not root.is_executable else ():
                # Its dependencies are not global, but if this is one it is bound along with it.
                earlier = self.scope(other) if other in parents else Scope([other])
                before, left = left, self._bind(library, left, earlier, new)
                if _beyond(before, left, new):
                    verdict.after.append(other)
                    verdict.borrowed += _beyond(before, left, new)
            scope.system |= {n for s in scope.system for n in _SYSTEM_NEEDS.get(s, _SYSTEM_NEEDS)}
            before, left = left, self._bind(library, left, scope, new)
            if not root.is_executable:
                verdict.second_hand += _beyond(before, left, new)
            if left:
                verdict.failing_roots.append(root)
            for symbol, levels in left.items():
                verdict.gaps[symbol] = verdict.gaps.get(symbol, levels) | levels
        return verdict

    def _bind(self, library: Library, gaps: Gaps, scope: Scope, on: Levels) -> Gaps:
        """What is left of `gaps` if `scope` is searched on the levels `on`."""
        providers: dict[str, list[Library]] = {}
        names = {symbol.name for symbol in gaps}
        for provider in scope.libraries:
            for name in provider.elf.symbols.among(names):
                providers.setdefault(name, []).append(provider)
        left = {}
        for symbol, failing in gaps.items():
            for levels in self._offers(library, symbol, providers.get(symbol.name, []), scope):
                if not (failing := failing - (levels & on)):
                    break
            else:
                left[symbol] = failing
        return left

    def _offers(
        self, library: Library, symbol: Symbol, providers: list[Library], scope: Scope
    ) -> Iterator[Levels]:
        for provider in providers:
            yield library_levels(provider, symbol)
        system = device_symbols(library.facts.name).get(symbol.name, [])
        in_reach = [definition for definition in system if definition.library in scope.system]
        for definition in in_reach:
            # Where the library itself is too new, that is the cause, and has its own finding.
            first_api = public_libraries()[definition.library]
            yield platform_levels(definition, symbol) | below(first_api)
        # Linking against a system library's stub would have given the import its version.
        is_platforms = any(definition.version == symbol.version for definition in in_reach)
        if not is_platforms and any(_may_define(name, symbol.name) for name in scope.unknown):
            yield self.levels


def _beyond(before: Gaps, after: Gaps, on: Levels) -> list[str]:
    """The imports that now bind on the levels `on`, and did not."""
    none: Levels = frozenset()
    return [s.name for s, levels in before.items() if levels & on and not after.get(s, none) & on]


def _may_define(library: str, symbol: str) -> bool:
    patterns = (names for pattern, names in _NAMES_OF.items() if re.fullmatch(pattern, library))
    return bool(re.match(next(patterns, ""), symbol))
