"""Whether models that are libraries find their weights, and can map them."""

from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath

from orchestrator.audit.app import App
from orchestrator.audit.findings import Finding
from orchestrator.audit.inputs.contents import FoundWeights
from orchestrator.audit.library import Place
from orchestrator.formats.views import open_view
from orchestrator.runtimes import examine_weights
from orchestrator.runtimes.protocol import DataFile, Model
from orchestrator.runtimes.weights import weights_on_disk

_FIX = (
    "package the file that was compiled with it, as `build --model` and `package` do; "
    "if the app downloads it, name it as an input too"
)


def findings(app: App, models: Sequence[tuple[Place, Model]]) -> Iterator[Finding]:
    used: dict[Place, FoundWeights] = {}
    for place, model in models:
        for file in model.data_files:
            problems = []
            for found in _candidates(app, place, file):
                if (problem := found.facts.shortfall(file.identity)) is None:
                    used[found.place] = found
                    break
                problems.append(problem)
            else:
                absent = "not among the assets" if place.member else "missing"
                message = f"its weights are in {file.name}, which is {[*problems, absent][0]}"
                yield place.finding("missing-model-data", message, _FIX, dependency=file.name)
    for found in used.values():
        yield from _remarks(found)
    wanted = {file.name for _, model in models for file in model.data_files}
    for found in app.contents.weights:
        if found.facts.identity and found.place.name not in wanted:
            message = "no model among the inputs keeps its weights in a file of this name"
            yield found.place.finding("not-checked", message)


def _candidates(app: App, place: Place, file: DataFile) -> Iterator[FoundWeights]:
    """Gradle takes nothing but libraries from jniLibs, so a file there does not count."""
    for found in app.contents.weights:
        if found.place.name == file.name and "jniLibs" not in PurePath(found.place.path).parts[-3:]:
            yield found
    for path in weights_on_disk(Path(place.path), file.name) if place.member is None else ():
        with open_view(path) as data:
            facts = examine_weights(data)
        yield FoundWeights(Place(str(path)), facts)


def _remarks(found: FoundWeights) -> Iterator[Finding]:
    if found.facts.unread:
        yield found.place.finding(
            "not-checked", f"{found.facts.unread}, so its hash was not checked"
        )
    if found.is_compressed is False:
        return
    suffix = PurePath(found.place.name).suffix.removeprefix(".")
    cause = "it is compressed in the APK" if found.is_compressed else "Gradle will compress it"
    yield found.place.finding(
        "compressed-model",
        f"{cause}, so each load must copy it out before it can be mapped",
        f'add `androidResources {{ noCompress += "{suffix}" }}` to the app\'s build.gradle',
        severity="warning" if found.is_compressed else "note",
    )
