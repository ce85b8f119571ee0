"""Reading a CSV file into a frame."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from hingebox_reference.errors import InputError


def read_table(path: Path, text_columns: Iterable[str] = ()) -> pd.DataFrame:
    try:
        return pd.read_csv(path, encoding="utf-8-sig", dtype=dict.fromkeys(text_columns, str))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text.") from None
    except (pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        raise InputError(f"{path} cannot be read as CSV: {str(error).strip()}") from None
