import threading
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

from accessctl.published import MINIFASNET_V1SE, MINIFASNET_V2, SFACE
from accessctl.recognition.embedding import Embedding, arcface_crop
from accessctl.vision.finder import find_faces
from accessctl.vision.runtime.network import Network
from tests.support import shared


def small_network():
    """Each kind of layer that the published networks have, with random weights, for pictures of 16 pixels."""
    random, constants, nodes = np.random.default_rng(0), [], []

    def constant(*shape, low=-0.5):
        values = random.uniform(low, 0.5, shape).astype(np.float32)
        constants.append(numpy_helper.from_array(values, f"constant{len(constants)}"))
        return constants[-1].name

    def layer(operator, *inputs, **attributes):
        nodes.append(helper.make_node(operator, inputs, [f"layer{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    def convolution(source, shape, stride=1, group=1):
        settings = {"kernel_shape": shape[2:], "strides": [stride] * 2, "pads": [shape[2] // 2] * 4}
        return layer("Conv", source, constant(*shape), constant(shape[0]), group=group, **settings)

    def normalized(source):
        return layer("BatchNormalization", source, *(constant(8, low=0.2) for _ in range(4)), epsilon=1e-3)

    first = layer("PRelu", normalized(convolution("picture", [8, 3, 3, 3], stride=2)), constant(8, 1, 1))
    mixed = convolution(convolution(first, [8, 1, 3, 3], group=8), [8, 8, 1, 1])
    gate = layer("Sigmoid", convolution(layer("Relu", layer("GlobalAveragePool", mixed)), [8, 8, 1, 1]))
    joined = convolution(layer("Add", first, layer("Mul", mixed, gate)), [8, 1, 3, 3], stride=2, group=8)
    flat = layer("Flatten", normalized(layer("Relu", joined)))
    last = layer("MatMul", layer("Gemm", flat, constant(40, 128), constant(40), transB=1), constant(40, 32))
    ends = [
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)]
        for name, shape in (("picture", [1, 3, 16, 16]), (last, [1, 32]))
    ]
    graph = helper.make_graph(nodes, "small", *ends, constants)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)]).SerializeToString()


def pictures(count, side, brightest=1):
    return np.random.default_rng(1).uniform(0, brightest, (count, side, side, 3)).astype(np.float32)


@pytest.mark.parametrize(("eight_bit", "tolerance"), [(False, 1e-4), (True, 0.03)])
def test_a_translated_network_computes_what_opencv_does(eight_bit, tolerance):
    file = small_network()
    ours, theirs = Network.from_published_onnx(file, 16, eight_bit), Network.from_any_onnx(file)
    for picture in pictures(3, 16):
        expected = theirs(picture)[0]
        assert np.linalg.norm(ours(picture)[0] - expected) < tolerance * np.linalg.norm(expected)


@pytest.mark.parametrize("published", [MINIFASNET_V2, MINIFASNET_V1SE], ids=lambda each: each.name)
def test_the_liveness_networks_answer_as_they_do_in_opencv(published):
    file = shared(f"models/{published.file}").read_bytes()
    ours, theirs = Network.from_published_onnx(file, 80), Network.from_any_onnx(file)
    for picture in pictures(2, 80, brightest=255):
        assert ours(picture)[0] == pytest.approx(theirs(picture)[0], abs=1e-3)


@pytest.mark.parametrize("probes", ["mfr2/probe/mask", "nir_ctu/probe/expression", "nuaa/probe/other_day"])
def test_sface_agrees_with_opencv_on_hard_faces_in_any_light(probes):
    path = shared(f"models/{SFACE.file}")
    ours, theirs = Embedding(path.read_bytes(), "0..255"), cv2.FaceRecognizerSF.create(str(path), "")
    photos = sorted(shared(f"faces/door/{probes}").glob("*/*"))[::30]
    faces = [face for photo in photos for face in find_faces(cv2.imread(str(photo)))[:1]]
    assert len(faces) >= 3
    for face in faces:
        for image in (face.image, face.image // 6):
            expected = theirs.feature(arcface_crop(image, face.landmarks)).ravel()
            assert ours(image, face.landmarks) @ expected >= 0.995 * np.linalg.norm(expected)


@pytest.mark.parametrize("load", [lambda file: Network.from_published_onnx(file, 16), Network.from_any_onnx])
def test_threads_that_share_a_network_each_get_their_own_answer(load):
    network, shown = load(small_network()), pictures(400, 16)
    alone = [network(picture)[0] for picture in shown]
    with ThreadPoolExecutor(8) as threads:
        together = [outputs[0] for outputs in threads.map(network, shown)]
    assert np.array_equal(alone, together)


def test_a_run_never_waits_for_another_and_copies_are_used_again():
    all_running, copies = threading.Barrier(3, timeout=30), []

    def make_copy():
        copies.append(lambda picture: [all_running.wait()])
        return copies[-1]

    network = Network(make_copy)
    for _ in range(2):
        with ThreadPoolExecutor(3) as threads:
            list(threads.map(network, range(3)))
    assert len(copies) == 3
