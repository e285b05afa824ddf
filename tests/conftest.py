def pytest_addoption(parser):
    parser.addoption(
        "--abi", action="append", help="the ABIs that tests/native builds for; default: host"
    )
