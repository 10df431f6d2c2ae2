"""DINOv2-small as an ONNX graph in 8 bits, built from its published weights (Oquab et al. 2023).

The graph takes any set of patches with their positions, so a picture may have any shape, and its background can be
left out.
"""

from collections.abc import Mapping

import numpy as np

from cardcam.imaging.arrays import Floats

PATCH = 14  # pixels a side
WIDTH, HEADS, LAYERS = 384, 6, 12
LARGEST_WEIGHT = 63  # processors without VNNI add two products in 16 bits, which larger ones would overflow

_HEADER = f"""
<ir_version: 9, opset_import: ["" : 17, "com.microsoft" : 1]>
backbone (float[1, N, {3 * PATCH**2}] patches, float[1, M, {WIDTH}] positions)
    => (float[1, M, {WIDTH}] features, float[1, M, {3 * WIDTH}] projections{LAYERS - 1})
"""
_EMBEDDING = """
    projected = MatMul(patches, embedding)
    embedded = Add(projected, embedding_bias)
    joined = Concat<axis = 1>(class_token, embedded)
    tokens0 = Add(joined, positions)
"""
_LAYER = """
    normal{n} = LayerNormalization<epsilon = 1e-6>(tokens{n}, gain1_{n}, offset1_{n})
    projections{n} = com.microsoft.DynamicQuantizeMatMul(normal{n}, qkv{n}, qkv{n}_scale, "", qkv{n}_bias)
    query{n}, key{n}, value{n} = Split<axis = 2>(projections{n})
    heard{n} = com.microsoft.MultiHeadAttention<num_heads = {heads}>(query{n}, key{n}, value{n})
    mixed{n} = com.microsoft.DynamicQuantizeMatMul(heard{n}, mix{n}, mix{n}_scale, "", mix{n}_bias)
    middle{n} = Add(tokens{n}, mixed{n})
    renormal{n} = LayerNormalization<epsilon = 1e-6>(middle{n}, gain2_{n}, offset2_{n})
    wide{n} = com.microsoft.DynamicQuantizeMatMul(renormal{n}, up{n}, up{n}_scale, "", up{n}_bias)
    gated{n} = com.microsoft.Gelu(wide{n})
    narrow{n} = com.microsoft.DynamicQuantizeMatMul(gated{n}, down{n}, down{n}_scale, "", down{n}_bias)
    tokens{after} = Add(middle{n}, narrow{n})
"""
_OUTPUT = f"features = LayerNormalization<epsilon = 1e-6>(tokens{LAYERS}, gain, offset)"


def graph_of(weights: Mapping[str, Floats]) -> bytes:
    """Build the serialized model from the arrays of `model.safetensors`."""
    import onnx

    layers = "".join(_LAYER.format(n=number, after=number + 1, heads=HEADS) for number in range(LAYERS))
    model = onnx.parser.parse_model(f"{_HEADER} {{ {_EMBEDDING} {layers} {_OUTPUT} }}")
    projection = "embeddings.patch_embeddings.projection"
    arrays = {
        "embedding": weights[f"{projection}.weight"].transpose(2, 3, 1, 0).reshape(-1, WIDTH),
        "embedding_bias": weights[f"{projection}.bias"],
        "class_token": weights["embeddings.cls_token"],
        "gain": weights["layernorm.weight"],
        "offset": weights["layernorm.bias"],
    }
    for number in range(LAYERS):
        arrays |= _layer_arrays(weights, number)
    model.graph.initializer.extend(onnx.numpy_helper.from_array(array, name) for name, array in arrays.items())
    return bytes(model.SerializeToString())


def _layer_arrays(weights: Mapping[str, Floats], number: int) -> dict[str, Floats]:
    def of(*names: str) -> Floats:
        return np.concatenate([weights[f"encoder.layer.{number}.{name}"] for name in names])

    def linear(name: str, parts: list[str], gain: Floats | float = 1.0) -> dict[str, Floats]:
        matrix, bias = of(*(f"{part}.weight" for part in parts)).T * gain, of(*(f"{part}.bias" for part in parts))
        scale = np.abs(matrix).max(axis=0) / LARGEST_WEIGHT
        return {name: np.rint(matrix / scale).astype(np.int8), f"{name}_scale": scale, f"{name}_bias": bias * gain}

    return {
        f"gain1_{number}": of("norm1.weight"),
        f"offset1_{number}": of("norm1.bias"),
        f"gain2_{number}": of("norm2.weight"),
        f"offset2_{number}": of("norm2.bias"),
        **linear(f"qkv{number}", [f"attention.attention.{part}" for part in ("query", "key", "value")]),
        **linear(f"mix{number}", ["attention.output.dense"], of("layer_scale1.lambda1")),
        **linear(f"up{number}", ["mlp.fc1"]),
        **linear(f"down{number}", ["mlp.fc2"], of("layer_scale2.lambda1")),
    }
