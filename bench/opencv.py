"""Prints the quality and one-core speed of ssvr's denoisers beside OpenCV's.

    python bench/opencv.py --binary ./ssvr-filter --train TRAIN400 --test BSD68

It needs NumPy and OpenCV. Both folders hold clean grey pictures.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np

Image = Any
SIGMA = 25
REPEATS = 3

# The best settings of each filter on BSD68 at this noise level.
PEERS: dict[str, Callable[[Image], Image]] = {
    "OpenCV bilateral": lambda x: cv2.bilateralFilter(x, 7, 70, 1.5),
    "OpenCV non-local means": lambda x: cv2.fastNlMeansDenoising(x, None, 26, 3, 11),
}


def load(folder: Path) -> list[Image]:
    return [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in sorted(folder.glob("*.png"))]


def store(folder: Path, images: list[Image]) -> Path:
    folder.mkdir()
    for number, image in enumerate(images):
        cv2.imwrite(str(folder / f"{number:05}.png"), image)
    return folder


def print_row(name: str, results: list[Image], clean: list[Image], seconds: float, training: str = "") -> None:
    decibels = np.mean([cv2.PSNR(result, truth) for result, truth in zip(results, clean)])
    print(f"| {name} | {decibels:.2f} dB | {1e9 * seconds / sum(x.size for x in clean):.1f} | {training} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for option in ("--binary", "--train", "--test"):
        parser.add_argument(option, type=Path, required=True)
    args = parser.parse_args()

    def ssvr(*words: object) -> list[Any]:
        out = subprocess.check_output([args.binary.resolve(), *map(str, words), "--json"])
        return [json.loads(line) for line in out.splitlines()]

    cv2.setNumThreads(1)
    random, clean = np.random.default_rng(0), load(args.test)
    noisy = [random.normal(x, SIGMA).round().clip(0, 255).astype(np.uint8) for x in clean]
    print("| Filter | PSNR | ms per megapixel | Training |\n|---|---|---|---|")
    for name, peer in PEERS.items():
        times = []
        for _ in range(REPEATS):
            start = time.perf_counter()
            results = [peer(x) for x in noisy]
            times.append(time.perf_counter() - start)
        print_row(name, results, clean, min(times))

    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        inputs, examples = store(work / "in", noisy), store(work / "examples", load(args.train)[::3])
        for name in ("photo-fast", "photo", "denoise"):
            model, training = name, "built in"
            if name != "denoise":
                model = str(work / name)
                [run] = ssvr("train", "--quiet", "--recipe", name, "--degrade", f"noise:{SIGMA}", "-o", model, examples)
                training = f"{run['train_seconds']:.1f} s"
            runs = [ssvr("apply", "--model", model, "--threads", 1, inputs, work / "out") for _ in range(REPEATS)]
            seconds = min(sum(file["filter_seconds"] for file in run) for run in runs)
            print_row(f"ssvr `{name}`", load(work / "out"), clean, seconds, training)


if __name__ == "__main__":
    main()
