"""`hingebox fit`, which has a subcommand for each method."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from hingebox.cli.methods import METHODS
from hingebox.cli.options import OUTPUT, problem_options
from hingebox.cli.output import refuse_overwriting, say
from hingebox.files import replacing


class MethodCommand(click.Command):
    """Adds the estimators' options only when they are needed, since that imports scikit-learn."""

    _has_options = False

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        if not self._has_options:
            from hingebox.cli.estimator_options import method_options

            self.params += method_options(str(self.name))
            self._has_options = True
        return super().get_params(ctx)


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
    from hingebox.cli.estimator_options import build_estimator, given_parameters
    from hingebox.cli.fitting import fitted, validated
    from hingebox.cli.problem import Request, read_problem
    from hingebox.validation import plan_trial
    from hingebox_reference.errors import InputError

    if folds == 1:
        raise click.UsageError("--folds must be 2 or more, or 0 to skip cross-validation.")
    request = Request(*(values[name] for name in Request._fields))
    given = given_parameters(values)
    if request.threshold is not None and given.get("direction") in [("min",), ("max",)]:
        # The side of the threshold takes the direction's place: boxes seek the rows of interest.
        if given.pop("direction") == ("min",) and request.threshold.lstrip()[:1] not in "<>":
            request = request._replace(threshold="<" + request.threshold)
    refuse_overwriting([request.file], {"--save": save, "--report": report})
    with ExitStack() as drafts:
        # Opened first, so that a bad path fails before the work; neither replaces its file early.
        model_draft = save and drafts.enter_context(replacing(save))
        report_draft = report and drafts.enter_context(replacing(report))
        problem = read_problem(request, values.get("offset"))
        X, y = problem.X, problem.y
        estimator = build_estimator(method, problem, given)
        model = fitted(estimator, problem)
        click.echo(model.summary())
        validation = None
        if folds:
            try:
                seed = getattr(estimator, "random_state", 0)
                trial = plan_trial(estimator, X, y, problem.per_row, folds, seed)
                validation = validated(estimator, trial)
                click.echo("\n" + validation.describe())
            except InputError as error:
                problem.notes.append(f"The model could not be cross-validated. {error}")
                say(problem.notes[-1])
        if model_draft:
            model.save(model_draft)
        if report_draft:
            from hingebox.report.page import render_report

            source = "standard input" if str(request.file) == "-" else request.file.name
            page = render_report(model, X, y, validation, problem.notes, source)
            report_draft.write_text(page, encoding="utf-8")
    for kind, path in (("model", save), ("report", report)):
        if path:
            say(f"Saved the {kind} in {path}.")


@click.group(commands=list(map(_method_command, METHODS)), subcommand_metavar="METHOD FILE ...")
def fit() -> None:
    """Fit a model to a file, and print it with its cross-validated score.

    \b
        hingebox fit mars data.csv --target price --save model.json

    `hingebox fit METHOD --help` lists all the options.
    """
