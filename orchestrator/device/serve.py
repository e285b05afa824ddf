"""Serving TVM's RPC protocol from a target."""

import re
from collections.abc import Callable
from contextlib import ExitStack
from typing import NoReturn

from orchestrator.build.run import BuildResult
from orchestrator.device.runner import execute, runner_files
from orchestrator.device.target import OnLine, Target
from orchestrator.errors import DeviceError

SERVER_NEEDS = ("rpc.ServerLoop",)

_LISTENING = re.compile(r" listening on 127\.0\.0\.1:(\d+)$")


def serve(
    built: BuildResult, target: Target, port: int, on_ready: Callable[[int], None], log: OnLine
) -> NoReturn:
    """Serve until interrupted. `on_ready` gets the port on this computer; `port` 0 is any."""
    with ExitStack() as stack:
        folder = stack.enter_context(target.workspace(runner_files(built)))
        ports: list[int] = []

        def watch(line: str) -> None:
            if not ports and (listening := _LISTENING.search(line)):
                ports.append(stack.enter_context(target.forward(port, int(listening[1]))))
                on_ready(ports[0])
            else:
                log(line)

        arguments = ["serve", "--port", str(target.listening_port(port))]
        outcome = execute(target, folder, arguments, watch, log)
    fix = "start it again" if ports else "if the port is taken, pass another --port"
    raise DeviceError(f"the RPC server {outcome.ending}", detail=outcome.detail(), fix=fix)
