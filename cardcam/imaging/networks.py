"""The shipped networks, in ONNX Runtime. Any thread may run one."""

from functools import cache
from typing import Any

import numpy as np

from cardcam.errors import CardcamError
from cardcam.folders import MODELS
from cardcam.imaging.arrays import Floats


def run_network(name: str, **inputs: Floats) -> list[Floats]:
    """Inputs and outputs are [channel, y, x]."""
    return [output[0] for output in run_batch(name, **{key: planes[None] for key, planes in inputs.items()})]


def run_batch(name: str, **inputs: Floats) -> list[Floats]:
    """Inputs and outputs have one row for each example."""
    return list(network(name).run(None, {key: np.ascontiguousarray(rows, np.float32) for key, rows in inputs.items()}))


def probability(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))


@cache
def network(name: str) -> Any:
    path = MODELS / f"{name}.onnx"
    try:
        return session_of(path.read_bytes())
    except ImportError:
        raise
    except Exception as error:  # ONNX Runtime's errors have no common base.
        raise CardcamError(f"The network {path} is missing or damaged; install cardcam again.") from error


def session_of(model: bytes) -> Any:
    """Make a serialized ONNX model ready to run, on one core."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # for Windows' event log; `environment.py` stops the rest
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
