"""Serving a runtime's RPC protocol from a target."""

import re
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple, NoReturn

from orchestrator import cache
from orchestrator.builder.pipeline import build_in_cache
from orchestrator.builder.plan.options import BuildOptions
from orchestrator.device.launch import execute, plan_runner, runner_files, runner_of, select_target
from orchestrator.device.target import OnLine, ignore
from orchestrator.errors import DeviceError, UsageError
from orchestrator.recipe.app_file import App
from orchestrator.recipe.load import LoadedRecipe
from orchestrator.runtimes.recipes import default_recipe, local_file
from orchestrator.system.progress import SILENT, Progress

_LISTENING = re.compile(r" listening on 127\.0\.0\.1:(\d+) for the key (\w+)$")


class Server(NamedTuple):
    target: str
    port: int
    """On this computer."""
    client_code: str
    key: str
    """Whoever has it can run code on the target."""


def serve(
    recipe: LoadedRecipe | App | None,
    options: BuildOptions,
    on_ready: Callable[[Server], None],
    *,
    port: int = 0,
    device: str | None = None,
    android_root: Path | None = None,
    progress: Progress = SILENT,
    log: OnLine = ignore,
) -> NoReturn:
    """Build the runtime with its server, and serve until interrupted. `port` 0 is any."""
    recipe = default_recipe(recipe or local_file())
    runner = runner_of(recipe)
    if runner.server_needs is None:
        raise UsageError(f"{recipe.name} has no server", fix="use `orchestrate run`")
    plan = plan_runner(recipe, options, runner.server_needs)
    target = select_target(plan.abi, plan.api, device, android_root)
    with cache.keeping_entries(), ExitStack() as stack:
        with progress.working():
            built = build_in_cache(plan, progress)
        folder = stack.enter_context(target.workspace(runner_files(built)))
        ports: list[int] = []

        def watch(line: str) -> None:
            if not ports and (listening := _LISTENING.search(line)):
                ports.append(stack.enter_context(target.forward(port, int(listening[1]))))
                key = listening[2]
                on_ready(Server(target.name, ports[0], runner.client_code(ports[0], key), key))
            else:
                log(line)

        arguments = ["serve", "--port", str(target.listening_port(port))]
        outcome = execute(target, folder, runner, arguments, watch, log)
    fix = "start it again" if ports else "if the port is taken, pass another --port"
    raise DeviceError(f"the RPC server {outcome.ending}", detail=outcome.detail(), fix=fix)
