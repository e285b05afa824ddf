"""What a model must give: what ONNX Runtime does, or where it has no kernel, ONNX's own code."""

import faulthandler
import multiprocessing
import signal

import numpy as np
import onnxruntime
from onnx.reference import ReferenceEvaluator
from onnxruntime.capi import onnxruntime_pybind11_state as errors

MOST_SECONDS = 3
# Absolute, and relative.
TOLERANCES = {"float16": (4e-3, 4e-3), "float32": (2e-5, 2e-5), "float64": (1e-6, 1e-6)}


def session(model):
    """None if ONNX Runtime has no kernel for it."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    # Without this, its sums of 8-bit products saturate on some processors.
    options.add_session_config_entry("session.x64quantprecision", "1")
    try:
        return onnxruntime.InferenceSession(model.SerializeToString(), options)
    except errors.NotImplemented:
        return None
    except errors.Fail as error:
        if "is under development" in str(error):
            return None
        raise


class Judge:
    def __init__(self, model):
        own = session(model)
        self.is_onnx_runtime = own is not None
        self._runner = own or ReferenceEvaluator(model)

    def _answer(self, inputs, sender):
        faulthandler.disable()
        for arrays in inputs:
            signal.setitimer(signal.ITIMER_VIRTUAL, MOST_SECONDS)
            try:
                with np.errstate(all="ignore"):
                    sender.send(list(map(np.asarray, self._runner.run(None, arrays))))
            except Exception:
                sender.send(None)

    def results(self, inputs):
        """None for those that it refuses. In another process: some empty ones crash or hang it."""
        forks, answers = multiprocessing.get_context("fork"), []
        while len(answers) < len(inputs):
            receiver, sender = forks.Pipe(duplex=False)
            process = forks.Process(target=self._answer, args=(inputs[len(answers) :], sender))
            process.start()
            sender.close()
            try:
                while len(answers) < len(inputs):
                    answers.append(receiver.recv())
            except EOFError:
                answers.append(None)
            process.join()
        return answers


def difference(results, expected, dtype="float64"):
    """`dtype` is the narrowest type on the way."""
    for ours, theirs in zip(results, expected, strict=True):
        if (ours.dtype, ours.shape) != (theirs.dtype, theirs.shape):
            return f"{ours.dtype}{ours.shape}, not {theirs.dtype}{theirs.shape}"
        if ours.dtype.kind == "f":
            atol, rtol = max(TOLERANCES[ours.dtype.name], TOLERANCES.get(dtype, (0, 0)))
            is_wrong = ~np.isclose(
                ours.astype(float), theirs.astype(float), rtol, atol, equal_nan=True
            )
        else:
            is_wrong = ours != theirs
        if is_wrong.any():
            places = np.argwhere(is_wrong)[:3].tolist()
            return f"at {places}: {ours[is_wrong][:3]}, not {theirs[is_wrong][:3]}"
    return None
