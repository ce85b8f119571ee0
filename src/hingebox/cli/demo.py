"""`hingebox demo`."""

from pathlib import Path

import click
lazy import matplotlib
lazy from matplotlib.backend_bases import FigureCanvasBase
lazy from sklearn.datasets import load_diabetes

from hingebox.cli.options import OUTPUT
from hingebox.cli.output import refuse_overwriting
lazy from hingebox import MARSRegressor, active_backend
lazy from hingebox.files import replacing
lazy from hingebox.plotting import figure_of


@click.command()
@click.option(
    "--plot",
    type=OUTPUT,
    default="hingebox-demo.png",
    show_default=True,
    help="Where to save the picture.",
)
def demo(plot: Path) -> None:
    """Fit MARS to scikit-learn's diabetes table, print the model and save a plot."""
    refuse_overwriting([], {"--plot": plot})
    kind, kinds = plot.suffix[1:].lower() or "png", FigureCanvasBase.get_supported_filetypes()
    if kind not in kinds:
        raise click.UsageError(f"--plot cannot write .{kind}. It can write {', '.join(kinds)}.")
    matplotlib.use("agg")
    X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    model = MARSRegressor(thresh=0.005).fit(X, y.rename("progression"))
    click.echo("Diabetes after one year, in 442 patients (Efron, Hastie, Johnstone, Tibshirani).\n")
    click.echo(model.summary())
    with replacing(plot) as draft:
        figure_of(model.plot()).savefig(draft, format=kind, dpi=110)
    click.echo(f"\nFitted on the {active_backend()} backend. The plot is in {plot}.")
