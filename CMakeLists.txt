# Nothing is compiled here: these rules carry the package's data into the wheel.
cmake_minimum_required(VERSION 3.21)
project(orchestrate LANGUAGES NONE)

install(
  DIRECTORY recipes runtime_src toolchains
  DESTINATION orchestrator/data
  PATTERN __pycache__ EXCLUDE)
