"""What the rest of the program asks of an ML runtime."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from orchestrator.formats.elf import Elf
from orchestrator.formats.views import View
from orchestrator.runtimes.needs import Need
from orchestrator.runtimes.runner import Runner
from orchestrator.runtimes.signature import Signature
from orchestrator.runtimes.weights import WeightsFile

if TYPE_CHECKING:
    from orchestrator.toolchain.select import Toolchain

Severity = Literal["error", "warning", "note"]


class Objection(NamedTuple):
    """Why a runtime would refuse a model, whatever it supplies."""

    code: str
    message: str
    fix: str | None
    severity: Severity = "error"
    symbols: tuple[str, ...] = ()


class DataFile(NamedTuple):
    """A file that holds a model's weights."""

    name: str
    """Relative to the model's folder."""
    shortfall: Callable[[View], str | None] = lambda _: None
    """Given the file, what is wrong with it, as a phrase that completes "it is ..."."""
    is_named_by_app: bool = False
    """The name is then only a custom, and any file with its suffix may be the one."""
    identity: str | None = None
    """Of a model that is machine code: that of the right `WeightsFile`."""

    @classmethod
    def of_size(cls, name: str, size: int) -> "DataFile":
        """One that must have at least so many bytes."""

        def shortfall(data: View) -> str | None:
            is_short = len(data) < size
            return f"{len(data):,} bytes, and the model needs {size:,}" if is_short else None

        return cls(name, shortfall)


@dataclass(frozen=True, kw_only=True)
class Model:
    """What a model file asks of its runtime. A runtime may add facts of its own in a subclass."""

    runtime: "Runtime"
    needs: frozenset[Need]
    lookups: frozenset[Need] = frozenset()
    """Further needs, which a runtime meets or not by its release alone. They choose no flag."""
    guesses: frozenset[Need] = frozenset()
    """Names in it that may be needs, or only strings."""
    code: Sequence[Elf] = ()
    """Of a model that is machine code: its library, or its objects."""
    facts: Mapping[str, str] = field(default_factory=dict)
    """For people: its format, what wrote it, and the like."""
    data_files: Sequence[DataFile] = ()
    flaws: Sequence[Objection] = ()
    """What is wrong with it, or was left unread, whichever runtime it meets."""
    lowest_version: str | None = None
    """The release from which on all meet those of its needs that the newest known one meets."""
    unmet: frozenset[Need] = frozenset()
    """The others."""
    unchecked: str | None = None
    """What else could make a runtime refuse it."""
    is_only: str | None = None
    """If it cannot run by itself, what it is: "part 2 of a split model"."""

    def sure_needs(self, known: Collection[Need]) -> list[Need]:
        """With the guesses that are `known` to name something."""
        return sorted(self.needs | self.guesses.intersection(known))

    def signature(self, data: View) -> Signature | None:
        """From its file. Only `inspect` asks, so that no audit pays for it."""
        return None

    def objection_to_building(self) -> Objection | None:
        """What our own build could not do with it. The audit judges any build, so never asks."""
        return None

    def mismatch_advice(self) -> str | None:
        """Why a result that was expected of it may itself be wrong."""
        return None

    def retarget_advice(self, abi: str) -> str:
        """Of a model that is machine code: how to get it for another ABI."""
        return f"compile it for {abi}"


class Lack(NamedTuple):
    """A need that a runtime does not meet, or may not. Equal ones make one finding."""

    fix: str | None = None
    severity: Severity = "error"
    """An error if it would refuse the model; a note if there is no telling."""
    reason: str = ""
    """A clause to add to the message."""
    code: str = "missing-feature"
    is_in_later_release: bool = False
    """The fix then names the model's `lowest_version` first."""
    can_be_registered: bool = False
    """Whether a library that the audit did not see might still meet it."""


class Build(Protocol):
    """One copy of a runtime, whoever built it."""

    @property
    def libraries(self) -> Sequence[str]:
        """The files that make it up, the main one first."""

    @property
    def version(self) -> str | None: ...

    def supplies(self) -> Collection[Need]:
        """All that it is known to meet."""

    def lack(self, need: Need, model: Model | None = None) -> Lack | None:
        """None if it meets the need."""

    def objection(self, model: Model) -> Objection | None:
        """What makes the model's needs not worth comparing, such as its format's version."""


def unread(reason: str) -> Objection:
    return Objection(
        "not-checked",
        f"{reason}, so not all of it was checked",
        "if it is in a package, also name the model's own file as an input",
        "note",
    )


class Conversion(NamedTuple):
    model: Path
    facts: Model
    output: Path | None
    """None if the model runs as it is, and is only to be checked."""
    tool: Path | None
    """The folder of the source that the recipe names as its `converter`."""
    supplied: Collection[Need]
    """What the flags that the user turned on provide."""


class Converted(NamedTuple):
    needs: Collection[Need]
    """What the build must keep for it."""
    notes: Sequence[str] = ()
    """Of what was dropped, changed or could not be checked."""


class Converter(Protocol):
    """Rewrites a model into the form that the runtime's built-in recipe reads, and checks it."""

    def name_for(self, model: Path, facts: Model, supplied: Collection[Need]) -> str | None:
        """That of the file to write. None if the model runs as it is."""

    def fingerprint(self) -> object:
        """What shapes the result beside the `Conversion`, fit for JSON."""

    def convert(self, job: Conversion) -> Converted: ...

    def takes(self, facts: Model, release: str) -> bool:
        """Whether that release of the runtime would run the model, by what is known without it."""


class Runtime(Protocol):
    @property
    def name(self) -> str:
        """As its makers write it."""

    @property
    def kinds(self) -> Collection[str]:
        """The kinds of need that its models have."""

    @property
    def recipe(self) -> str | None:
        """The built-in recipe that builds it; None if it is only audited."""

    @property
    def runner(self) -> Runner | None: ...

    @property
    def converter(self) -> Converter | None: ...

    @property
    def file_names(self) -> Collection[str]:
        """Glob patterns. A file that fits one claims to be its model."""

    @property
    def maps_assets(self) -> bool:
        """Whether apps usually map its models straight from the APK, which needs them stored."""

    def read_model(self, name: str, data: View) -> Model | None:
        """None if the file is not one of its models; FormatError if it is a damaged one.

        `data` may be gigabytes, and is readable only during the call.
        """

    def is_runtime(self, library: Elf) -> bool:
        """By its exports alone: every audit asks this of every library."""

    def is_model(self, library: Elf) -> bool:
        """Whether it is one of its models, compiled to machine code."""

    def is_plugin(self, library: Elf) -> bool:
        """Whether it may add to what the runtime supplies."""

    def find_builds(self, libraries: Mapping[str, Elf]) -> Iterator[Build]:
        """Its copies among one ABI's libraries, those linked into another library too."""


class NativeRuntime(Runtime, Protocol):
    """The one that compiled models run on. They are libraries, or archives of objects."""

    library: str
    export_advice: str
    archive_suffixes: tuple[str, ...]
    weights_suffix: str
    cpu_query: str
    """The function through which a model asks it what the processor has."""

    def examine_weights(self, data: View) -> WeightsFile: ...

    def link(self, toolchain: "Toolchain", objects: Sequence[Path], output: Path) -> None: ...
