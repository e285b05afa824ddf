"""What a recipe and the options together ask to build for: ABIs, API level and toolchain."""

from collections.abc import Sequence

from orchestrator.android.abi import HIGHEST_API, LOWEST_API, parse_abis
from orchestrator.builder.plan.options import BuildOptions
from orchestrator.errors import UsageError, nearest
from orchestrator.recipe.load import LoadedRecipe
from orchestrator.toolchain.select import ToolchainRequest

TOOLCHAIN_KINDS = ("auto", "ndk", "embedded")


def toolchain_request(recipe: LoadedRecipe, options: BuildOptions) -> ToolchainRequest:
    pin = recipe.spec.toolchain
    kind, asked_by = pin.kind, str(recipe.path)
    if options.toolchain is None and options.ndk is not None:
        kind = "ndk"
    if options.toolchain is None:
        return ToolchainRequest(kind, asked_by, options.ndk, pin.ndk_version, pin.min_ndk)
    if options.toolchain not in TOOLCHAIN_KINDS:
        fix = nearest(options.toolchain, TOOLCHAIN_KINDS)
        raise UsageError(f"unknown toolchain {options.toolchain!r}", fix=fix)
    return ToolchainRequest(
        options.toolchain, "--toolchain", options.ndk, pin.ndk_version, pin.min_ndk
    )


def abis_and_level(recipe: LoadedRecipe, options: BuildOptions) -> tuple[Sequence[str], int]:
    abis = parse_abis(options.abis) or recipe.spec.abis
    if not abis:
        raise UsageError(f"{recipe.path} lists no ABI", fix="pass --abi arm64-v8a")
    api = recipe.spec.api if options.api is None else options.api
    if not LOWEST_API <= api <= HIGHEST_API:
        raise UsageError(
            f"API level {api} is not between {LOWEST_API} and {HIGHEST_API}",
            fix="give your app's minSdk",
        )
    return abis, api
