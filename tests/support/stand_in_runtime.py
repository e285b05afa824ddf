"""A recipe that builds in a second, whose library holds only the names that given models need."""

import json

from orchestrator import api
from tests.support import models
from tests.support.projects import Project


def recipe_for(folder, *files):
    exports = [models.read(file).export for file in files]
    needs = sorted({need for export in exports for need in export.needs()})
    hooks = sorted({hook for export in exports for hook in export.hooks})
    calls = {name for export in exports for name in export.imports if name.startswith("TVM")}
    lines = [f"void {name}(void) {{}}" for name in sorted({"TVMFFIFunctionGetGlobal", *calls})]
    lines.append('const char names[] = "' + "".join(f"\\0{name}" for name in needs + hooks) + '";')
    project = Project(folder)
    project.write("a.c", "\n".join(lines))
    project.cmake("set_target_properties(t PROPERTIES OUTPUT_NAME tvm_runtime)")
    project.toml(f"provides.functions = {json.dumps(needs)}")
    return api.load_recipe(project.recipe)
