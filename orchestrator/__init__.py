"""Build ML runtimes for Android and audit native code. The public API is `orchestrator.api`."""

__version__ = "0.2.0"
