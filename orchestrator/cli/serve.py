"""orchestrate serve"""

from typing import Annotated

import typer

from orchestrator import api
from orchestrator.cli import arguments as shared
from orchestrator.cli.display import progress_display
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
    level: shared.ApiOption = None,
    toolchain: shared.ToolchainOption = None,
    ndk: shared.NdkOption = None,
) -> None:
    """Serve TVM's RPC protocol on loopback until Ctrl-C, to clients with the key that it prints.

    Example: orchestrate serve --abi arm64-v8a --port 9090
    """
    servers = []

    def announce(server: "api.Server") -> None:
        servers.append(server)
        show_now(f"serving {server.target}: {server.client_code}; Ctrl-C stops it")

    try:
        api.serve(
            shared.named(recipe),
            shared.build_options([abi], level, definitions, toolchain=toolchain, ndk=ndk),
            announce,
            port=port,
            device=device,
            android_root=android_root,
            progress=progress_display(),
            log=log,
        )
    except KeyboardInterrupt:
        # It is how a server ends, but it cuts a build short.
        if not servers:
            raise
