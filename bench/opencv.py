"""Prints the quality and one-core speed of ssvr's models beside OpenCV's filters, which it needs with NumPy.

    python bench/opencv.py compare --binary ./ssvr-filter --clean BSD68 --noise 25 --train TRAIN400 photo denoise
    python bench/opencv.py once nlm IN OUT

In compare, a name that starts with "photo" is a recipe, which is trained on every third picture of --train.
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


def non_local(x: Image, sigma: float) -> Image:
    if x.ndim == 2:
        return cv2.fastNlMeansDenoising(x, None, 1.04 * sigma, 3, 11)
    return cv2.fastNlMeansDenoisingColored(x, None, 0.68 * sigma, max(0.8 * sigma, 8), 3, 11)


# The settings suit the Berkeley photos at a sigma of 25, and are scaled to others.
PEERS: dict[str, Callable[[Image, float], Image]] = {
    "bilateral": lambda x, sigma: cv2.bilateralFilter(x, 7, 2.8 * sigma * (1 if x.ndim == 2 else 2), 1.5),
    "nlm": non_local,
}


def load(folder: Path) -> list[Image]:
    return [cv2.imread(str(path), cv2.IMREAD_ANYCOLOR) for path in sorted(folder.iterdir())]


def store(folder: Path, images: list[Image]) -> Path:
    folder.mkdir()
    for number, image in enumerate(images):
        cv2.imwrite(str(folder / f"{number:05}.png"), image)
    return folder


def timed(peer: str, images: list[Image], sigma: float) -> tuple[float, list[Image]]:
    start = time.perf_counter()
    results = [PEERS[peer](x, sigma) for x in images]
    return time.perf_counter() - start, results


def spoil(clean: list[Image], args: argparse.Namespace) -> list[Image]:
    if args.spoiled:
        return load(args.spoiled)
    if args.jpeg:
        settings = [cv2.IMWRITE_JPEG_QUALITY, args.jpeg]
        return [cv2.imdecode(cv2.imencode(".jpg", x, settings)[1], cv2.IMREAD_ANYCOLOR) for x in clean]
    random = np.random.default_rng(0)
    return [random.normal(x, args.noise).round().clip(0, 255).astype(np.uint8) for x in clean]


def compare(args: argparse.Namespace) -> None:
    def ssvr(*words: object) -> list[Any]:
        out = subprocess.check_output([args.binary.resolve(), *map(str, words), "--json"])
        return [json.loads(line) for line in out.splitlines()]

    def print_row(name: str, seconds: float, results: list[Image], training: str = "") -> None:
        decibels = np.mean([cv2.PSNR(result, truth) for result, truth in zip(results, clean)])
        pixels = sum(x.shape[0] * x.shape[1] for x in clean)
        print(f"| {name} | {decibels:.2f} dB | {1e9 * seconds / pixels:.1f} | {training} |", flush=True)

    clean, repeats = load(args.clean), range(args.repeats)
    spoiled = spoil(clean, args)
    print("| Filter | PSNR | ms per megapixel | Training |\n|---|---|---|---|")
    print_row("none", 0, spoiled)
    for peer in PEERS:
        tries = [timed(peer, spoiled, args.noise) for _ in repeats]
        print_row(f"OpenCV {peer}", *min(tries, key=lambda result: result[0]))
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        inputs = store(work / "in", spoiled)
        examples = args.train and store(work / "examples", load(args.train)[::3])
        for name in args.models:
            model, training = name, "built in"
            if name.startswith("photo"):
                model = work / name
                [run] = ssvr("train", "-q", "--recipe", name, "--degrade", f"noise:{args.noise}", "-o", model, examples)
                training = f"{run['train_seconds']:.1f} s"
            runs = [ssvr("apply", "--model", model, "--threads", 1, inputs, work / "out") for _ in repeats]
            seconds = min(sum(file["filter_seconds"] for file in run) for run in runs)
            print_row(f"ssvr `{name}`", seconds, load(work / "out"), training)


def once(args: argparse.Namespace) -> None:
    seconds, [result] = timed(args.peer, [cv2.imread(args.source, cv2.IMREAD_ANYCOLOR)], args.noise)
    cv2.imwrite(args.result, result)
    print(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    many = commands.add_parser("compare", help="print a table for a folder of pictures")
    for option in ("--binary", "--clean"):
        many.add_argument(option, type=Path, required=True)
    many.add_argument("--spoiled", type=Path, help="the inputs, in place of added noise")
    many.add_argument("--jpeg", type=int, help="make the inputs by JPEG at this quality")
    many.add_argument("--repeats", type=int, default=1, help="keep the best time of so many")
    many.add_argument("--train", type=Path)
    many.add_argument("models", nargs="+")
    one = commands.add_parser("once", help="filter one file, and print the seconds")
    one.add_argument("peer", choices=PEERS)
    one.add_argument("source")
    one.add_argument("result")
    for command, run in ((many, compare), (one, once)):
        command.add_argument("--noise", type=float, default=25, help="the sigma, which the peers are told")
        command.add_argument("--threads", type=int, default=1, help="for the peers")
        command.set_defaults(run=run)
    args = parser.parse_args()
    cv2.setNumThreads(args.threads)
    args.run(args)


if __name__ == "__main__":
    main()
