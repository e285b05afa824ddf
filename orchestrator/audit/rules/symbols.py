"""Imports that do not bind, grouped by their cause."""

from collections.abc import Iterator
from typing import NamedTuple

from orchestrator.android.levels import Levels, floor_above, spell
from orchestrator.android.platform import public_libraries
from orchestrator.audit.app import AbiLibraries, App
from orchestrator.audit.findings import Finding
from orchestrator.audit.library import Library
from orchestrator.audit.loader import GROUPS_SINCE, Scope, Verdict
from orchestrator.audit.matching import platform_levels
from orchestrator.audit.rules.families import UNKNOWN, family_of, sibling_provider
from orchestrator.audit.wording import link_flag, listing, some
from orchestrator.formats.elf_symbols import Symbol

_LIBCXX = "libc++_shared.so"


class _Cause(NamedTuple):
    code: str
    predicate: str
    """Completes "foo and 3 more symbols are ..."."""
    fix: str
    noun: str = "symbol"
    dependency: str | None = None


_TOO_NEW = _Cause("symbol-too-new", "", "")


def check(app: App) -> Iterator[Finding]:
    for abi in app.abis:
        verdicts = abi.loader.verdicts
        definers = _definers(abi, {s.name for v in verdicts.values() for s in v.gaps})
        for library, verdict in verdicts.items():
            yield from _load_order(library, verdict)
            yield from _second_hand(abi, library, verdict)
            if not verdict.gaps:
                continue
            scope = abi.loader.scope(verdict.failing_roots[0])
            causes: dict[_Cause, dict[str, Levels]] = {}
            for symbol, failing in verdict.gaps.items():
                others = definers.get(symbol.name, [])
                cause = _cause(app, abi, library, symbol, failing, scope, others)
                causes.setdefault(cause, {})[symbol.name] = failing
            for cause, gaps in causes.items():
                yield _finding(library, verdict, cause, gaps, scope)


def _definers(abi: AbiLibraries, names: set[str]) -> dict[str, list[Library]]:
    definers: dict[str, list[Library]] = {}
    for library in abi.libraries:
        for name in library.elf.symbols.among(names):
            definers.setdefault(name, []).append(library)
    return definers


def _load_order(library: Library, verdict: Verdict) -> Iterator[Finding]:
    names = tuple(sorted(set(verdict.borrowed) - {symbol.name for symbol in verdict.gaps}))
    if not names:
        return
    if verdict.after:
        first = listing(other.name for other in verdict.after)
        message = f"it takes {some(names)} from the global {first}, so it loads only afterwards"
        fix = f"load {first} first, or link with {link_flag(verdict.after[0].name)}"
    else:
        first = listing(root.name for root in verdict.through)
        message = f"it loads only through {first}: its own dependencies lack {some(names)}"
        fix = "never load it by itself, or link it against what it uses, with -Wl,--no-undefined"
    dependency = (verdict.after or verdict.through)[0].name
    yield library.finding("load-order", message, fix, symbols=names, dependency=dependency)


def _second_hand(abi: AbiLibraries, library: Library, verdict: Verdict) -> Iterator[Finding]:
    if names := tuple(sorted(set(verdict.second_hand) - {symbol.name for symbol in verdict.gaps})):
        owners = sorted({abi.loader.definitions(library, name)[0].library for name in names})
        yield library.finding(
            "unlinked-system-library",
            f"it takes {some(names)} from {listing(owners)} by way of another system library, "
            "which Android 9 allows and the newest releases do not",
            f"link with {' '.join(map(link_flag, owners))}",
            symbols=names,
        )


def _cause(
    app: App,
    abi: AbiLibraries,
    library: Library,
    symbol: Symbol,
    failing: Levels,
    scope: Scope,
    definers: list[Library],
) -> _Cause:
    def unresolved(predicate: str, fix: str, dependency: str | None = None) -> _Cause:
        return _Cause("unresolved-symbol", predicate, fix, dependency=dependency)

    system = abi.loader.definitions(library, symbol.name)
    in_reach = [definition for definition in system if definition.library in scope.system]
    if floor_above(failing):
        if any(failing - platform_levels(definition, symbol) == failing for definition in in_reach):
            return _TOO_NEW
        owner = definers[0].name if definers else in_reach[0].library if in_reach else None
        predicate = (
            f"out of reach before API {GROUPS_SINCE}, which searches only direct dependencies"
        )
        link = f"link with {link_flag(owner)}" if owner else "link against what defines it"
        return unresolved(predicate, f"{link}, or raise minSdk to {GROUPS_SINCE}", owner)
    reachable = [other.name for other in definers if other in scope.libraries]
    if owner := next(iter(reachable or [definition.library for definition in in_reach]), None):
        wanted = f"at version {symbol.version}" if symbol.version else "as a default version"
        fix = f"link against the {owner} that the app will run with"
        return unresolved(f"in {owner}, but not {wanted}", fix, owner)
    if public := [definition for definition in system if not definition.private]:
        owner, first = (
            public[0].library,
            max(public[0].first_api, public_libraries()[public[0].library]),
        )
        later = f", and raise minSdk to {first}" if app.supports_below(first) else ""
        fix = f"link with {link_flag(owner)}{later}"
        return unresolved(f"in {owner}, which it is not linked against", fix, owner)
    if definers and (owner := definers[0].name) in scope.system:
        fix = f"give your {owner} another name and SONAME, and link against that"
        return unresolved(
            f"only in the packaged {owner}, which loses to the system's {owner}", fix, owner
        )
    if definers:
        owner = definers[0].name
        fix = f"link with {link_flag(owner)}, or link {owner} with -Wl,-z,global and load it first"
        return unresolved(f"in {owner}, which it is not linked against", fix, owner)
    family = family_of(app, library, symbol.name)
    if family.is_libcxx and any(other.name == _LIBCXX for other in scope.libraries):
        predicate = f"missing from the app's {_LIBCXX}, which is older than this library"
        fix = f"package the {_LIBCXX} of the newest NDK that any of the app's libraries uses"
        return _Cause("libcxx-too-old", predicate, fix, dependency=_LIBCXX)
    predicate = "defined by no library in the app or on the device"
    return _Cause("unresolved-symbol", predicate, family.fix, family.noun)


def _finding(
    library: Library, verdict: Verdict, cause: _Cause, gaps: dict[str, Levels], scope: Scope
) -> Finding:
    # The newest comes first: it decides the floor.
    names = tuple(sorted(gaps, key=lambda name: (-max(gaps[name]), name)))
    failing: Levels = frozenset().union(*gaps.values())
    floor = floor_above(failing)
    if cause is _TOO_NEW:
        cause = cause._replace(
            predicate=f"missing on {spell(failing)}; the lowest minSdk that works is {floor}",
            fix=f"raise minSdk to {floor}, or rebuild it for your minSdk (-DANDROID_PLATFORM) and "
            "reach newer functions through weak imports or dlsym",
        )
    elif cause.fix == UNKNOWN.fix and (
        other := sibling_provider(library, names[0], scope.libraries)
    ):
        fix = f"{other.name} defines its namespace: package the build that this was linked against"
        cause = cause._replace(fix=fix, dependency=other.name)
    message = f"{some(names, cause.noun)} {'is' if len(names) == 1 else 'are'} {cause.predicate}"
    if library not in verdict.failing_roots:
        message += f", so {listing(root.name for root in verdict.failing_roots)} cannot load"
    return library.finding(
        cause.code, message, cause.fix, symbols=names, floor=floor, dependency=cause.dependency
    )
