"""Converting a model, through the cache, into the form that its runtime's recipe reads."""

from dataclasses import replace
from pathlib import Path

from orchestrator import cache
from orchestrator.cache.hashes import Hashes
from orchestrator.errors import SourceChangedError
from orchestrator.models.data import DataModel, read_header, with_its_files
from orchestrator.system.files import read_table, write_json
from orchestrator.system.progress import Progress

_NOTES = "notes.json"


def converted(model: DataModel, progress: Progress) -> DataModel:
    """`model` itself, if its runtime reads it as it is. Another result is for reading only."""
    converter = model.facts.runtime.converter
    if converter is None or (name := converter.name_for(model.path, model.facts)) is None:
        return model
    hashes = Hashes(model.path.resolve())
    contents = list(map(hashes.of, model.files))

    def fill(folder: Path) -> None:
        progress.step(model.path.name, "converting")
        notes = converter.convert(model.path, folder / name)
        if list(map(Hashes().of, model.files)) != contents:
            raise SourceChangedError(
                f"{model.path} changed while it was converted", fix="run again"
            )
        write_json(folder / _NOTES, {"notes": list(notes)})
        progress.finish(model.path.name, "converted")

    key = cache.digest(name, contents, converter.fingerprint())
    entry = cache.ensure(cache.entry_path("results", "converted", key), fill, progress)
    hashes.save()
    for note in read_table(entry / _NOTES)["notes"]:
        progress.note(f"{model.path.name}: note: {note}")
    facts = read_header(entry / name)
    assert facts is not None
    return replace(with_its_files(entry / name, facts), converted_from=model.path)
