"""The paper's figures 5 to 7, and a reliability plot."""

from pathlib import Path

from ..documents import InputError
from ..evaluation.breakdowns import BREAKDOWNS, break_down
from ..evaluation.protocols import Compared, outcomes_of
from ..evaluation.scores import calibration_error, reliability

try:
    from matplotlib.figure import Figure
except ImportError:
    raise InputError("Plots need matplotlib. Install it, or this package's `plot` extra.") from None


def save_plots(results: dict[str, Compared], folder: Path) -> None:
    """Write `PROTOCOL.png` for each protocol that scored any documents."""
    folder.mkdir(parents=True, exist_ok=True)
    for protocol, compared in results.items():
        if compared:
            plot(compared, protocol.replace("_", " ").capitalize()).savefig(folder / f"{protocol}.png", dpi=90)


def plot(compared: Compared, title: str) -> Figure:
    figure = Figure(figsize=(11, 7.5), layout="constrained")
    figure.suptitle(title)
    *panels, last = figure.subplots(2, 2).flat
    for axes, name in zip(panels, BREAKDOWNS, strict=True):
        groups = break_down(compared, name)
        labels = [f"{label}\nn={counts.gold}" for label, counts in groups.items()]
        axes.bar_label(axes.bar(labels, [100 * counts.f1 for counts in groups.values()]), fmt="%.0f")
        axes.set(xlabel=name, ylabel="Arg-C F1", ylim=(0, 100))
        axes.tick_params(axis="x", labelsize=8)
    last.plot([0, 1], [0, 1], color="lightgray")
    for measure, label in (("trigger_c", "Events"), ("arg_c", "Arguments")):
        bins = reliability(outcomes_of(compared, measure))
        if bins and bins[0].score < 1:  # given events all score 1
            scores, accuracies, _ = zip(*bins, strict=True)
            last.plot(scores, accuracies, marker="o", label=f"{label}, error {calibration_error(bins):.3f}")
            last.legend()
    last.set(xlabel="Score", ylabel="Share that is right", xlim=(0, 1), ylim=(0, 1))
    return figure
