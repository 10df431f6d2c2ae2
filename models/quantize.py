"""Write the 8-bit networks. From the repository's root: python -m models.quantize

judge.onnx is judge_float.onnx at twice the speed, with each layer's range taken from drawn pairs. products.onnx is the
matrix product that ranks a gallery. The finder and the refiner stay in floats: in 8 bits they outline a little worse.
"""

from collections.abc import Iterator
from itertools import count, islice

import numpy as np
import onnx
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

from cardcam.folders import MODELS
from cardcam.imaging.arrays import Floats
from cardcam.matching.judge import inputs
from cardcam.matching.residual import Residual
from models.drawing.pairs import Example, draw_examples

EXAMPLES = 150

_PRODUCTS = """
<ir_version: 8, opset_import: ["": 17]>
products (uint8[n, d] rows, uint8 zero, int8[d, m] columns, float[m, 1] scales) => (float[m, n] products) {
    exact = MatMulInteger(rows, columns, zero)
    turned = Transpose(exact)
    real = Cast<to = 1>(turned)
    products = Mul(real, scales)
}
"""

Inputs = dict[str, Floats]


class Examples(CalibrationDataReader):
    def __init__(self, examples: Iterator[Inputs]) -> None:
        self._examples = examples

    def get_next(self) -> Inputs | None:
        return next(self._examples, None)


def judge_inputs(example: Example) -> Inputs:
    planes = example.exhibit / np.float32(255)
    return {"pictures": inputs(planes, Residual.of(planes))[None], "numbers": example.circumstances[None]}


def quantize_judge(examples: Iterator[Inputs]) -> None:
    """From the first wide convolution to the last. The channels of inputs and outputs differ too much in range."""
    source = MODELS / "judge_float.onnx"
    graph = onnx.load(source).graph
    nodes, widths = list(graph.node), {each.name: each.dims[-1] for each in graph.initializer if each.dims}
    wide = [place for place, node in enumerate(nodes) if node.op_type == "Conv" and widths[node.input[1]] > 2]
    first, after = wide[0], wide[-1] + 2  # a rectifier follows each
    quantize_static(
        source,
        MODELS / "judge.onnx",
        Examples(examples),
        op_types_to_quantize=["Conv", "Add", "Relu", "Resize"],
        nodes_to_exclude=[node.name for node in nodes[:first] + nodes[after:]],
        per_channel=True,
        reduce_range=True,  # or the sums overflow on processors without VNNI
        activation_type=QuantType.QUInt8,
    )


def main() -> None:
    rng = np.random.default_rng(0)
    quantize_judge(map(judge_inputs, islice((each for _ in count() for each in draw_examples(rng)), EXAMPLES)))
    onnx.save(onnx.parser.parse_model(_PRODUCTS), MODELS / "products.onnx")


if __name__ == "__main__":
    main()
