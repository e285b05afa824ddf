"""Build ML runtimes for Android and audit native code. The public API is `orchestrator.api`."""

__version__ = "0.1.0"
