"""Write the 8-bit networks. From the repository's root: python -m models.quantize

refiner.onnx is refiner_float.onnx at twice the speed, with each layer's range taken from drawn scenes. products.onnx is
the matrix product that ranks a gallery.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import onnx
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

from cardcam.finding.refiner import crop_around, proportions
from cardcam.folders import MODELS
from cardcam.imaging.arrays import Floats
from cardcam.imaging.pyramid import Pyramid
from models.drawing.layouts import FRAME
from models.drawing.scenes import Scene, draw_scene

SCENES = 150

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


def refiner_inputs(scene: Scene) -> Inputs:
    pyramid, outlines = Pyramid(np.ascontiguousarray(scene.picture)), [*scene.quads[-2:], FRAME]
    crops = np.float32([crop_around(pyramid, each) for each in outlines]).transpose(0, 3, 1, 2)
    return {"crops": crops, "proportions": np.float32([[proportions(each)] for each in outlines])}


def quantize_refiner(examples: Iterator[Inputs]) -> None:
    """The input's scaling stays in floats, and so does the head, whose outputs differ too much in range."""
    source = MODELS / "refiner_float.onnx"
    nodes = list(onnx.load(source).graph.node)
    kinds = [node.op_type for node in nodes]
    head = 2 + max(place for place, pair in enumerate(pairwise(kinds)) if pair == ("Conv", "Relu"))
    quantize_static(
        source,
        MODELS / "refiner.onnx",
        Examples(examples),
        op_types_to_quantize=["Conv", "Add", "Relu", "Resize"],
        nodes_to_exclude=[node.name for node in nodes[: kinds.index("Conv")] + nodes[head:]],
        per_channel=True,
        reduce_range=True,  # or the sums overflow on processors without VNNI
        activation_type=QuantType.QUInt8,
    )


def main() -> None:
    rng = np.random.default_rng(0)
    quantize_refiner(refiner_inputs(draw_scene(rng)) for _ in range(SCENES))
    onnx.save(onnx.parser.parse_model(_PRODUCTS), MODELS / "products.onnx")


if __name__ == "__main__":
    main()
