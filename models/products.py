"""Write products.onnx, the 8-bit matrix product that ranks a gallery. From the repository's root:

python -m models.products
"""

import onnx

from cardcam.folders import MODELS

GRAPH = """
<ir_version: 8, opset_import: ["": 17]>
products (uint8[n, d] rows, uint8 zero, int8[d, m] columns, float[m, 1] scales) => (float[m, n] products) {
    exact = MatMulInteger(rows, columns, zero)
    turned = Transpose(exact)
    real = Cast<to = 1>(turned)
    products = Mul(real, scales)
}
"""

if __name__ == "__main__":
    onnx.save(onnx.parser.parse_model(GRAPH), MODELS / "products.onnx")
