"""`hingebox fit`, which has a subcommand for each method."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from hingebox.cli.methods import METHODS
from hingebox.cli.options import OUTPUT, problem_options
from hingebox.cli.output import refuse_overwriting, say, text_output
lazy from hingebox.cli.estimator_options import build_estimator, given_parameters, method_options
lazy from hingebox.cli.fitting import fitted, print_score
lazy from hingebox.cli.problem import Request, read_problem
lazy from hingebox.report.page import render_report


class MethodCommand(click.Command):
    """Adds the estimators' options only when they are needed, since that imports scikit-learn."""

    _has_options = False

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        if not self._has_options:
            self.params += method_options(str(self.name))
            self._has_options = True
        return super().get_params(ctx)


class Methods(click.Group):
    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in METHODS:
            raise click.UsageError(
                f"{args[0]!r} is no method. Name one before the file: {', '.join(METHODS)}."
            )
        return super().resolve_command(ctx, args)


def _method_command(method: str) -> click.Command:
    @click.command(method, MethodCommand, help=METHODS[method].words)
    @problem_options
    @click.option("--save", type=OUTPUT, help="Write the model to this JSON file.")
    @click.option("--report", type=OUTPUT, help="Write a report to this HTML file.")
    @click.option(
        "--folds",
        type=click.IntRange(0),
        default=5,
        show_default=True,
        metavar="N",
        help="The folds for the cross-validated score; 0 skips it.",
    )
    def command(**values: Any) -> None:
        _fit(method, **values)

    return command


def _fit(method: str, save: Path | None, report: Path | None, folds: int, **values: Any) -> None:
    if folds == 1:
        raise click.UsageError("--folds must be 2 or more, or 0 to skip cross-validation.")
    request = Request(*(values[name] for name in Request._fields))
    given = given_parameters(values)
    if request.threshold is not None and given.get("direction") in [("min",), ("max",)]:
        # The side of the threshold takes the direction's place: boxes seek the rows of interest.
        sign = "<" if given.pop("direction") == ("min",) else ">"
        if request.threshold.lstrip()[:1] not in "<>":
            request = request._replace(threshold=sign + request.threshold)
    refuse_overwriting([request.file], {"--save": save, "--report": report})
    problem = read_problem(request, values.get("offset"))
    seed = values["random_state"]
    estimator = build_estimator(method, problem, given, seed)
    model = fitted(estimator, problem)
    click.echo(model.summary())
    validation = print_score(estimator, problem, folds, seed) if folds else None
    # The report replaces its file last, so that a failure to save the model leaves both.
    with ExitStack() as pending:
        if report:
            source = "standard input" if str(request.file) == "-" else request.file.name
            page = render_report(model, problem.X, problem.y, validation, problem.notes, source)
            pending.enter_context(text_output(report)).write(page)
        if save:
            model.save(save)
    for kind, path in (("model", save), ("report", report)):
        if path:
            say(f"Saved the {kind} in {path}.")


@click.group(
    cls=Methods, commands=list(map(_method_command, METHODS)), subcommand_metavar="METHOD FILE ..."
)
def fit() -> None:
    """Fit a model to a file, and print it with its cross-validated score.

    \b
        hingebox fit mars data.csv --target price --save model.json

    `hingebox fit METHOD --help` lists all the options.
    """
