"""What the benchmark runs. Each entry of `CASES` and `COMMANDS` is one row of its table."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

BENCHES = Path(__file__).resolve().parent
PEERS = BENCHES / "peers"

Command = list[str | Path]


@dataclass(frozen=True)
class Case:
    """FOLDER/WORKLOAD.claim. In `peers`, its statement `result` is compared with each peer's value."""

    workload: str
    sizes: dict[str, int]
    general: str | None = None
    """The fastest general tool, unless the size is out of its reach."""
    is_slow: bool = False
    """Whether that tool takes over 10 s."""
    folder: Path = PEERS

    @property
    def name(self) -> str:
        return " ".join([self.workload, *map(str, self.sizes.values())])


CASES = [
    Case("centered", {"K": 3, "G": 4}, "icepool"),
    Case("centered", {"K": 8, "G": 16}, "icepool"),
    Case("centered", {"K": 32, "G": 256}, "icepool", is_slow=True),
    Case("centered", {"K": 32, "G": 1_000_000}),
    Case("centered", {"K": 1000, "G": 1_000_000}),
    Case("snis", {"K": 2, "G": 64}, "icepool"),
    Case("snis", {"K": 3, "G": 64}, "icepool"),
    Case("snis", {"K": 4, "G": 32}, "icepool"),
    Case("snis", {"K": 4, "G": 64}, "icepool"),
    Case("snis", {"K": 4, "G": 256}),
    Case("snis", {"K": 4, "G": 1024}),
    Case("grpo", {"K": 4, "L": 2, "G": 8}, "icepool"),
    Case("grpo", {"K": 100, "L": 2, "G": 256}, "icepool"),
    Case("grpo", {"K": 100, "L": 2, "G": 1024}, "icepool", is_slow=True),
    Case("grpo", {"K": 100, "L": 2, "G": 2048}),
    Case("grpo", {"K": 10, "L": 5, "G": 16}, "icepool"),
    Case("grpo", {"K": 10, "L": 5, "G": 64}, "icepool", is_slow=True),
    Case("majority", {"K": 3, "G": 15}, "icepool"),
    Case("majority", {"K": 5, "G": 64}, "icepool"),
    Case("majority", {"K": 8, "G": 128}, "icepool"),
    Case("majority", {"K": 8, "G": 256}),
    Case("grid-value", {"n": 10}, "flint"),
    Case("grid-value", {"n": 30}, "flint"),
    Case("grid-value", {"n": 50}),
    Case("grid-optimal", {"n": 10}, "storm"),
    Case("grid-optimal", {"n": 20}, "storm"),
    Case("grid-optimal", {"n": 50}),
    Case("sparse-value", {"n": 100}, "storm"),
    Case("sparse-value", {"n": 1000}),
    Case("sparse-optimal", {"n": 100}, "storm"),
    Case("sparse-optimal", {"n": 1000}),
]

# The usual size of each, and one with about ten times the draws, steps or states.
SHAPES = {
    "best-of-n": (32, 320),
    "clipped-ratio": (24, 240),
    "effective-size": (16, 160),
    "median-baseline": (15, 151),
    "pass-at-k": (100, 1000),
    "plug-in-entropy": (20, 200),
    "pointwise": (8, 64),
    "range-scaled": (16, 160),
    "rank": (8, 80),
    "token-mean": (16, 160),
    "two-arms": (20, 200),
    "grid-gradient": (3, 8),
    "grid-softmax": (2, 4),
    "inventory": (20, 200),
    "per-decision": (10, 100),
    "queue": (50, 500),
    "replacement": (30, 300),
    "ruin": (40, 400),
}
CASES += [Case(name, {"n": n}, folder=BENCHES / "shapes") for name, sizes in SHAPES.items() for n in sizes]

# Proofs that hold for every parameter, which no peer gives.
CATALOGUE = BENCHES.parent / "certificates"
GENERAL = ["all-parameters", "kl-gradients", "recurrence", "leave-one-out-variance", "any-baseline"]
GENERAL += [
    "baseline-variance",
    "doubly-robust",
    *sorted(path.stem for path in CATALOGUE.glob("*-general.claim")),
]
CASES += [
    *(Case(name, {}, folder=CATALOGUE) for name in GENERAL),
    Case("sixth-moment", {}, folder=BENCHES / "shapes"),
]


def statements(folder: Path, count: int) -> Path:
    """A file of so many claims about one group of draws."""
    lines = ["policy pi = {0: 1/2, 1: 1/3, 2: 1/6}", "index i in 1..4", "draw Y[i] ~ pi"]
    lines += [f"claim c{k}: E[mean((Y[i] + {k})^2 for i)] = 1 + 4 * {k} / 3 + {k}^2" for k in range(count)]
    path = folder / "statements.claim"
    path.write_text("\n".join(lines) + "\n")
    return path


def library(folder: Path, count: int) -> Path:
    """A library of so many entries, each of which depends on the one before."""
    for k in range(count):
        n = k + 2
        (folder / f"ex-coin-{k}.md").write_text(f"""---
id: ex-coin-{k}
kind: example
title: "Two tosses"
deps: [{f"ex-coin-{k - 1}" if k else ""}]
---

## Example

A coin shows heads with probability $1/{n}$. Two tosses show some with probability ${2 * n - 1}/{n * n}$.

## Verification

1.1 Both fail with probability $(1-1/{n})^2={(n - 1) ** 2}/{n * n}$. [given, algebra]

2.1 That leaves $1-{(n - 1) ** 2}/{n * n}=\\frac{{{2 * n - 1}}}{{{n * n}}}<1$. [step 1.1, algebra] ∎
""")
    return folder


@dataclass(frozen=True)
class Use:
    """A command on a small, a usual and a tenfold input."""

    command: str
    unit: str
    sizes: tuple[int, int, int]
    arguments: Callable[[Path, int], Command]
    """From an empty folder and a size. For `show`, they make the certificate that is shown."""


COMMANDS = [
    Use("prove", "statements", (1, 20, 200), lambda folder, n: [statements(folder, n)]),
    Use("show", "statements", (1, 20, 200), lambda folder, n: [statements(folder, n)]),
    Use("round_trip", "statements", (1, 20, 200), lambda folder, n: [statements(folder, n)]),
    Use("audit", "entries", (5, 200, 2000), lambda folder, n: [library(folder, n)]),
    Use("sweep", "points", (2, 20, 200), lambda _, n: [PEERS / "snis.claim", "--over", f"G=1..{n}"]),
    Use(
        "table",
        "rows",
        (10, 1000, 10000),
        lambda _, n: [PEERS / "snis.claim", "sum(W[i] for i)", "--set=K=10", f"--set=G={len(str(n)) - 1}"],
    ),
]
