"""`hingebox demo`."""

import click
lazy import matplotlib
lazy from sklearn.datasets import load_diabetes

lazy from hingebox import MARSRegressor, active_backend
lazy from hingebox.files import replacing
lazy from hingebox.plotting import figure_of


@click.command()
@click.option(
    "--plot", default="hingebox-demo.png", show_default=True, help="Where to save the picture."
)
def demo(plot: str) -> None:
    """Fit MARS to scikit-learn's diabetes table, print the model and save a plot."""
    matplotlib.use("agg")
    X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    model = MARSRegressor(thresh=0.005).fit(X, y.rename("progression"))
    click.echo("Diabetes after one year, in 442 patients (Efron, Hastie, Johnstone, Tibshirani).\n")
    click.echo(model.summary())
    with replacing(plot) as draft:
        figure_of(model.plot()).savefig(draft, dpi=110)
    click.echo(f"\nFitted on the {active_backend()} backend. The plot is in {plot}.")
