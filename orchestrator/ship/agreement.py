"""The ABIs of one package must be one product: an app cannot know which of them it will get."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from orchestrator.dist.report import Build, Inputs, Pin
from orchestrator.errors import InputError


def _pin_text(pin: Pin) -> str:
    facts = [pin.version or pin.file or pin.url or pin.commit or "a local folder"]
    facts += [f"with {patch}" for patch in pin.patches]
    return f"{' '.join(facts)} (contents {pin.key})"


def _settings(inputs: Inputs) -> dict[str, str]:
    defines = {f"the define {name}": repr(value) for name, value in inputs.defines.items()}
    return inputs.flag_words() | defines


def _differ_on_purpose(by_abi: Mapping[str, Inputs]) -> bool:
    """Whether one of the calls would have given each ABI the flags and defines that it has."""
    actual = {abi: inputs.settings_by_abi.get(abi) for abi, inputs in by_abi.items()}
    alike = {repr(_settings(inputs)) for inputs in by_abi.values()}
    expectations = (inputs.settings_by_abi for inputs in by_abi.values())
    return len(alike) > 1 and any(
        all(expected.get(abi, "") == digest for abi, digest in actual.items())
        for expected in expectations
    )


def _differences(
    facts: Mapping[str, Mapping[str, str]], may_lack: bool = False
) -> Iterator[tuple[str, str]]:
    for subject in dict.fromkeys(subject for known in facts.values() for subject in known):
        abis_by_value = defaultdict(list)
        for abi, known in facts.items():
            if subject in known or not may_lack:
                abis_by_value[known.get(subject, "absent")].append(abi)
        if len(abis_by_value) > 1:
            yield (
                subject,
                "; ".join(f"{v} for {', '.join(abis)}" for v, abis in abis_by_value.items()),
            )


def _compare(by_abi: Mapping[str, Inputs], owner: str = "") -> Iterator[tuple[str, str]]:
    on_purpose = _differ_on_purpose(by_abi)
    facts: dict[str, dict[str, str]] = {abi: {} for abi in by_abi}
    dependencies: dict[str, dict[str, Inputs]] = defaultdict(dict)
    for abi, inputs in by_abi.items():
        facts[abi] |= {} if on_purpose else _settings(inputs)
        facts[abi]["the build type"] = inputs.build_type
        facts[abi] |= {f"the source {name}": _pin_text(pin) for name, pin in inputs.sources.items()}
        for dependency in inputs.dependencies:
            facts[abi][f"the recipe {dependency.recipe}"] = "present"
            dependencies[dependency.recipe][abi] = dependency
    yield from ((subject + owner, sides) for subject, sides in _differences(facts, on_purpose))
    for name, each in dependencies.items():
        yield from _compare(each, f" of {name}")


def check_agreement(builds: Sequence[Build]) -> None:
    """Toolchains may differ, since each ABI's libraries meet only each other."""
    facts = {
        build.abi: {"the API level": str(build.api)}
        | {f"the Maven {key}": value for key, value in build.maven or ()}
        | {f"the model {m}": "present" for m in build.models}
        for build in builds
    }
    differences = dict([*_differences(facts), *_compare({build.abi: build for build in builds})])
    if differences:
        raise InputError(
            f"the ABIs of {builds[0].recipe} differ in {', '.join(differences)}",
            detail="\n".join(f"{subject} is {sides}" for subject, sides in differences.items()),
            fix="build every ABI from one commit with the same options, into an empty dist/; "
            "a difference that you want goes under [per_abi.ABI] in the recipe",
        )
