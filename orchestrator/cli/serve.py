"""orchestrate serve"""

from contextlib import suppress
from typing import Annotated

import typer

from orchestrator.cli import arguments as shared
from orchestrator.cli.progress import progress_display
from orchestrator.cli.run import (
    AbiOption,
    AndroidRootOption,
    DeviceOption,
    RecipeOption,
    log,
    show_now,
)


def serve(
    abi: AbiOption,
    port: Annotated[
        int,
        typer.Option(metavar="N", min=0, max=65535, help="The port on this computer; 0 for any."),
    ] = 9090,
    recipe: RecipeOption = None,
    definitions: shared.DefinitionsOption = None,
    device: DeviceOption = None,
    android_root: AndroidRootOption = None,
    api: shared.ApiOption = None,
    toolchain: shared.ToolchainOption = None,
    ndk: shared.NdkOption = None,
) -> None:
    """Serve TVM's RPC protocol on loopback until Ctrl-C. The server runs whatever it is sent.

    Example: orchestrate serve --abi arm64-v8a --port 9090
    """
    from orchestrator.build.run import build_in_cache
    from orchestrator.device.runner import plan_runner, select_target
    from orchestrator.device.serve import SERVER_NEEDS, serve
    from orchestrator.recipe.load import load_recipe

    options = shared.build_options([abi], api, definitions, toolchain=toolchain, ndk=ndk)
    plan = plan_runner(load_recipe(recipe), options, SERVER_NEEDS)
    target = select_target(plan.abi, plan.api, device, android_root)
    with progress_display() as progress:
        built = build_in_cache(plan, progress)

    def announce(port: int) -> None:
        show_now(f'serving {target.name}: tvm.rpc.connect("127.0.0.1", {port}); Ctrl-C stops it')

    with suppress(KeyboardInterrupt):
        serve(built, target, port, announce, log)
