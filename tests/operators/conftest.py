from collections import Counter


def pytest_terminal_summary(terminalreporter):
    counts = Counter()
    for report in terminalreporter.stats.get("passed", ()):
        if "test_onnx_nodes" in report.nodeid:
            counts.update(dict(report.user_properties))
    if counts:
        figures = ", ".join(f"{count} {name}" for name, count in counts.items())
        terminalreporter.write_line(f"ONNX's node tests: {figures}")
