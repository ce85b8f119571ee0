"""What a report says about each method, for a reader who does not know it."""

from typing import Any, NamedTuple

from hingebox.estimator import Estimator
from hingebox.model_file import public_class


class Guide(NamedTuple):
    title: str
    reading: str
    """How to read the summary."""
    plots: dict[str, str]
    """The estimator's plot methods, with their captions."""


_EFFECTS = "How the prediction moves with each of the main inputs, with the others averaged."
_MEMBERS = f"What the members use. {_EFFECTS} The spread shows how far the members disagree."

_GUIDES = {
    "MARS": Guide(
        "MARS (adaptive regression splines)",
        "The model is a sum of terms. Each is flat until an input passes a knot, and then follows "
        "a straight line. A product of two is an interaction.",
        {
            "plot": f"{_EFFECTS} A coloured surface shows two inputs that act together.",
            "plot_path": "How the number of terms was chosen. GCV estimates the error on new rows.",
        },
    ),
    "BaggedMARS": Guide(
        "bagged MARS",
        "The model averages many MARS models, each fitted to a random resample of the rows.",
        {"plot": _MEMBERS},
    ),
    "GarroteMARS": Guide(
        "bagged MARS with the garrote",
        "The model is a weighted sum of a few MARS models, chosen from many that were fitted to "
        "random resamples of the rows. The one with most weight is the typical model.",
        {"plot": _MEMBERS, "plot_members": "The members of most weight, each as a tree of terms."},
    ),
    "PRIM": Guide(
        "PRIM (boxes of unusual rows)",
        "Each box is a rule that picks out rows where the target is unusually high or low. A row "
        "belongs to the first box that holds it. PRIM looks for such groups, and other methods "
        "often predict better.",
        {
            "plot": "The limits of each box, within the ranges of their columns.",
            "plot_path": "How each box was chosen. Each step of peeling, from right to left, gives "
            "a purer box that covers less. The held-out curve is what to expect on new rows.",
        },
    ),
    "CART": Guide(
        "a decision tree (CART)",
        "Start at the top, and follow the conditions that a row meets down to a leaf, which gives "
        "the prediction.",
        {
            "plot": "The tree. Of a large one, only the top is drawn.",
            "plot_path": "How the number of leaves was chosen.",
        },
    ),
    "HME": Guide(
        "a hierarchical mixture of experts",
        "Each expert is a linear model. Gates share each row among the experts, and the prediction "
        "is their weighted average.",
        {
            "plot": "Each gate and expert, with its share of the rows and its strongest inputs.",
            "plot_gates": "Where each expert rules, with the other inputs at their means.",
            "plot_likelihood": "How the fit improved. It has settled where the curves are flat.",
        },
    ),
    "GAM": Guide(
        "an additive model (GAM)",
        "The model adds up one curve for each input. A curve with more degrees of freedom (df) "
        "bends more, and one with 1 is a straight line.",
        {"plot": "What each main input adds, with a 95% band. Ticks show where rows lie."},
    ),
}


def guide_to(model: Estimator[Any]) -> Guide:
    name = public_class(model).__name__
    return _GUIDES[name.removesuffix("Regressor").removesuffix("Classifier")]
