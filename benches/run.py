#!/usr/bin/env python3
"""Run each workload beside its peers, check that the values agree, and write the table of docs/speed.md."""

import argparse
import json
import math
import os
import re
import subprocess
import sys
import time
import venv
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from workloads import BENCHES, CASES, COMMANDS, PEERS, Case, Command, Use

ROOT = BENCHES.parent
PAGE = ROOT / "docs" / "speed.md"
TARGET = ROOT / "target"
PROBCERT = TARGET / "release" / "probcert"
ROUND_TRIP = TARGET / "release" / "examples" / "round_trip"
VENV = TARGET / "bench-venv"
PYTHON = VENV / "bin" / "python"

COLUMNS = [
    "Workload",
    "ms",
    "CPU ms",
    "`verify` ms",
    "MB",
    "Certificate kB",
    "General tool",
    "its ms",
    "ratio",
    "Expert ms",
    "ratio",
]


class BenchmarkError(Exception):
    """A program failed, or two programs disagree."""


@dataclass(frozen=True)
class Measurement:
    """One probcert command, as a whole process."""

    seconds: float
    cpu_seconds: float
    megabytes: float


@dataclass(frozen=True)
class Run:
    output: str
    seconds: float
    cpu_seconds: float


@dataclass(frozen=True)
class PeerResult:
    process_seconds: float
    seconds: float
    """Without Python's start-up and the imports."""
    value: str
    radicals: int | None = None
    """The number of distinct square roots, if `value` is only the digits of their sum."""


def run(command: Command) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise BenchmarkError(f"{' '.join(map(str, command))} exited with {process.returncode}\n{output}")
    return Run(output, time.perf_counter() - start, usage.ru_utime + usage.ru_stime)


def measure(command: Command, runs: int, folder: Path) -> Measurement:
    # A child's peak memory starts from its parent's, so the parent is GNU time rather than Python.
    # That run also warms the caches for the timed ones.
    peak = folder / "peak-kibibytes"
    run(["time", "--format=%M", f"--output={peak}", *command])
    timed = [run(command) for _ in range(runs)]
    return Measurement(
        median(one.seconds for one in timed),
        median(one.cpu_seconds for one in timed),
        int(peak.read_text()) * 1024 / 1e6,
    )


def prove_and_verify(arguments: Command, runs: int, certificate: Path) -> list[float]:
    """The times of `prove`, that of `verify`, the megabytes of the greater, and the certificate's size."""
    prove = measure([PROBCERT, "prove", *arguments, "-o", certificate], runs, certificate.parent)
    verify = measure([PROBCERT, "verify", certificate], runs, certificate.parent)
    megabytes = max(prove.megabytes, verify.megabytes)
    times = [1e3 * prove.seconds, 1e3 * prove.cpu_seconds, 1e3 * verify.seconds]
    return [*times, megabytes, certificate.stat().st_size / 1e3]


def run_peer(case: Case, peer: str, runs: int) -> PeerResult:
    script = "mdps.py" if case.workload.startswith(("grid", "sparse")) else "peers.py"
    command: Command = [PYTHON, PEERS / script, case.workload, peer, *map(str, case.sizes.values())]
    timed = [run(command) for _ in range(runs)]
    results = [PeerResult(one.seconds, **json.loads(one.output)) for one in timed]
    return PeerResult(
        median(result.process_seconds for result in results),
        median(result.seconds for result in results),
        results[0].value,
        results[0].radicals,
    )


def check_agreement(certificate: Path, peer: PeerResult) -> None:
    rows = json.loads(run([PROBCERT, "verify", certificate, "--json"]).output)["results"]
    row = next(row for row in rows if row["label"] == "result" and "instance" not in row)
    radicands = set(re.findall(r"sqrt\((\d+)\)", row["value"]))
    if peer.radicals is None:
        agree = not radicands and Fraction(row["value"]) == Fraction(peer.value)
    else:
        agree = len(radicands) == peer.radicals and math.isclose(
            row["approx"], float(peer.value), rel_tol=1e-14
        )
    if not agree:
        raise BenchmarkError(f"probcert gives {row['value']:.200}\nthe peer gives {peer.value:.200}")


def figure(number: float) -> str:
    """At least two significant digits, and no exponent."""
    decimals = max(0, 1 - math.floor(math.log10(number))) if number > 0 else 0
    return f"{number:,.{decimals}f}"


def case_row(case: Case, quick: bool, runs: int, folder: Path) -> list[str]:
    certificate = folder / "result.cert.json"
    settings = [f"--set={key}={size}" for key, size in case.sizes.items()]
    own = prove_and_verify([case.folder / f"{case.workload}.claim", *settings], runs, certificate)

    def beside(peer: str | None, peer_runs: int) -> list[str]:
        if peer is None or case.folder != PEERS:
            return ["", ""]
        result = run_peer(case, peer, peer_runs)
        check_agreement(certificate, result)
        return [
            f"{figure(1e3 * result.process_seconds / unit)} ({figure(1e3 * result.seconds / unit)})"
            for unit in (1, own[0])
        ]

    general = None if case.is_slow and quick else case.general
    peers = [general or "", *beside(general, 1 if case.is_slow else runs), *beside("expert", runs)]
    return [*map(figure, own), *peers]


def command_row(use: Use, size: int, runs: int, folder: Path) -> list[str]:
    arguments, certificate = use.arguments(folder, size), folder / "result.cert.json"
    if use.command == "prove":
        return list(map(figure, prove_and_verify(arguments, runs, certificate)))
    if use.command == "show":
        run([PROBCERT, "prove", *arguments, "-o", certificate])
        arguments = [certificate]
    program: Command = [ROUND_TRIP] if use.command == "round_trip" else [PROBCERT, use.command]
    own = measure([*program, *arguments], runs, folder)
    return [figure(1e3 * own.seconds), figure(1e3 * own.cpu_seconds), "", figure(own.megabytes)]


def prepare() -> None:
    build: Command = ["cargo", "build", "--release", "--bin=probcert", "--example=round_trip"]
    subprocess.run([*build, "--target-dir", TARGET], cwd=ROOT, check=True)
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True)
    install: Command = [
        PYTHON,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--requirement",
        PEERS / "requirements.txt",
    ]
    subprocess.run(install, stdout=sys.stderr, check=True)


def print_row(cells: list[str]) -> str:
    line = f"| {' | '.join(cells + [''] * (len(COLUMNS) - len(cells)))} |"
    print(line, flush=True)
    return line + "\n"


def write_table(lines: list[str]) -> None:
    """Replaces the first table of the page."""
    draft = PAGE.with_suffix(".draft")
    draft.write_text(re.sub(r"(?m)(^\|.*\n)+", lambda _: "".join(lines), PAGE.read_text(), count=1))
    draft.replace(PAGE)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filter", nargs="*", help='only print the rows that start so: grpo, "snis 4", audit')
    parser.add_argument("--quick", action="store_true", help="skip the peers that take over 10 s")
    parser.add_argument("--runs", type=int, default=5, help="take the median of this many runs (default 5)")
    options = parser.parse_args()
    rows: dict[str, Callable[[int, Path], list[str]]] = {
        case.name: partial(case_row, case, options.quick) for case in CASES
    }
    for use in COMMANDS:
        rows |= {f"{use.command} {size} {use.unit}": partial(command_row, use, size) for size in use.sizes}
    prefixes = tuple(f"{words} " for words in options.filter) or ("",)
    names = [name for name in rows if f"{name} ".startswith(prefixes)]
    if not names:
        parser.error(f"no workload matches. There are: {', '.join(rows)}")
    if options.runs < 1:
        parser.error("--runs must be at least 1")

    sys.set_int_max_str_digits(0)  # exact values pass Python's default limit
    prepare()
    lines = [print_row(COLUMNS), print_row(["---", *["--:"] * (len(COLUMNS) - 1)])]
    status = 0
    for name in names:
        try:
            with TemporaryDirectory() as folder:
                lines.append(print_row([name, *rows[name](options.runs, Path(folder))]))
        except BenchmarkError as error:
            print(f"{name}: {error}", file=sys.stderr)
            status = 1
    if status == 0 and not options.filter:
        write_table(lines)
    return status


if __name__ == "__main__":
    sys.exit(main())
