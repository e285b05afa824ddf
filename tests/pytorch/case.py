"""Python expressions on tensors, from which come exported programs and seeded input for them."""

import math
import re
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch.utils._pytree import tree_leaves

from orchestrator.runtimes.tvm.compiler.frontends.torch.call import DTYPES
from tests.operators import case as onnx_case
from tests.support.torch_programs import export

NAMES = {"torch": torch, "f": torch.nn.functional, "aten": torch.ops.aten, "linalg": torch.linalg}
NAMES |= {"inf": math.inf, "nan": math.nan}


def evaluated(expression, tensors):
    return tree_leaves(eval(expression, NAMES | tensors))


def spread(array):
    """With gaps in memory, so that PyTorch takes its plain loops.

    Its vector code differs from those at the edges: there cosh(89) is infinite, 3e38 % 0.3 is NaN.
    """
    return torch.tensor(np.stack([array, array], -1))[..., 0]


@dataclass(frozen=True)
class Case(onnx_case.Case):
    """`text` has expressions, parted by `;` or line breaks, which are compiled as one model."""

    @property
    def expressions(self):
        return [each.strip() for each in re.split("[;\n]", self.text) if each.strip()]

    @property
    def name(self):
        return self.expressions[0].replace(" ", "")

    @property
    def dtypes(self):
        return self.types or sorted(DTYPES, key=lambda name: (name != "float32", name))

    def expected(self, arrays):
        """By expression; None where PyTorch refuses the arrays."""
        results = dict.fromkeys(self.expressions)
        for expression in results:
            tensors = {name: spread(array) for name, array in arrays.items()}
            try:
                results[expression] = [x.numpy() for x in evaluated(expression, tensors)]
            except (IndexError, RuntimeError, TypeError, ValueError):
                continue
        return results

    def accepting(self, arrays):
        """With only the expressions that PyTorch can work out on them."""
        kept = [text for text, results in self.expected(arrays).items() if results is not None]
        return replace(self, text=";".join(kept))

    def exported(self, folder, arrays, inputs):
        """`inputs` is open, fixed or constant."""
        tensors = {name: torch.tensor(np.array(array)) for name, array in arrays.items()}

        def function(*given):
            named = tensors if inputs == "constant" else dict(zip(tensors, given, strict=True))
            return [evaluated(expression, named) for expression in self.expressions]

        dynamic = [
            {i: torch.export.Dim.AUTO for i, n in enumerate(onnx_case.axes(x)) if not n.isdigit()}
            for x in self.open_inputs.values()
        ]
        # PyTorch puts constants out of order in a graph that has no input.
        examples = [torch.zeros(1)] if inputs == "constant" else tensors.values()
        return export(folder, function, *examples, dynamic=dynamic if inputs == "open" else None)


def case(text, **settings):
    own = {k: settings.pop(k) for k in ("kinds", "types", "sizes", "degenerate") if k in settings}
    return Case(text, settings, **own)
