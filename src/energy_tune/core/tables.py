r"""Tables as CSV, Markdown and LaTeX. A user's text stays text in each of them."""

import itertools
import math
import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from energy_tune.core import files

PAGE_WIDTH = 345  # points of text in LaTeX's article class, which is narrower than most journals' pages
COLUMN_GAP = 12

# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first. Text that already has
# apostrophes there gets one more, so that reading can always take one off.
FORMULA = re.compile(r"'*(?:\t|\s*[=+\-@])")
SIGNED_NUMBER = re.compile(r"\s*[+-][\d.,]+(?:[eE][+-]?\d+)?\s*")
MARKDOWN_SIGNS = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")
LATEX_SIGNS = str.maketrans(
    {sign: rf"\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}  # after a line break these would be its arguments
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "†": r"$^\dagger$",
        "–": "--",
        "³": r"\textsuperscript{3}",
        "²": r"\textsuperscript{2}",
    }
)


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Write the columns, without the index, at full precision."""
    path.parent.mkdir(parents=True, exist_ok=True)
    _with_text_changed(frame, _disarmed).to_csv(path, index=False, encoding="utf-8")


def read_csv(path: Path, text: Collection[str] = ()) -> pd.DataFrame:
    """Read what `write_csv` wrote. The columns in `text` stay text even if every cell looks like a number."""
    frame = pd.read_csv(
        path,
        dtype={_disarmed(name): str for name in text},
        keep_default_na=False,
        na_values=[""],
        skip_blank_lines=False,
        low_memory=False,
    )
    return _with_text_changed(frame, _restored)


def write_table(frame: pd.DataFrame, stem: Path, shown: pd.DataFrame | None = None, labels: int = 1) -> None:
    """Write STEM.csv, STEM.md and STEM.tex. The last two hold `shown`, if a reader needs another layout."""
    shown = frame if shown is None else shown
    write_csv(frame, stem.with_name(f"{stem.name}.csv"))
    files.write_text(stem.with_name(f"{stem.name}.md"), markdown(shown))
    files.write_text(stem.with_name(f"{stem.name}.tex"), latex(shown, labels))


def markdown(frame: pd.DataFrame) -> str:
    header, *rows = ([markdown_text(cell) for cell in row] for row in _cells(frame))
    rule = ["---:" if numeric else "---" for numeric in _numeric(frame)]
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *rows])


def latex(frame: pd.DataFrame, labels: int = 1) -> str:
    """A tabular for the booktabs package, or several if one would be wider than a page.

    Each repeats the first `labels` columns, which name the rows.
    """
    cells, numeric = _cells(frame), _numeric(frame)
    widths = [max(map(width_of, column)) + COLUMN_GAP for column in zip(*cells, strict=True)]
    tabulars = []
    for part in parts_that_fit(widths[labels:], PAGE_WIDTH - sum(widths[:labels])):
        kept = [*range(len(widths))[:labels], *range(len(widths))[labels:][part]]
        header, *rows = (" & ".join(latex_text(row[k]) for k in kept) + r" \\" for row in cells)
        opening = rf"\begin{{tabular}}{{{''.join('r' if numeric[k] else 'l' for k in kept)}}}"
        lines = [opening, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}", ""]
        tabulars.append("\n".join(lines))
    return "\\par\\medskip\\noindent\n".join(tabulars)


def markdown_text(text: str) -> str:
    return MARKDOWN_SIGNS.sub(r"\\\g<0>", " ".join(text.split()))


def latex_text(text: str) -> str:
    return " ".join(text.split()).translate(LATEX_SIGNS)


def width_of(text: str) -> float:
    """About how many points a text takes in LaTeX's usual type, and seldom less."""
    return sum(
        3.4 if sign in " .,ijlft" else 8 if sign.isupper() or sign in "mw%±=" else 5.1 for sign in text
    )


def parts_that_fit(sizes: Sequence[float], room: float) -> list[slice]:
    """As few stretches as keep within `room`, and as even as they can be. Each holds at least one size."""

    def cut(most: int) -> list[slice]:
        starts = [0]
        for k in range(1, len(sizes)):
            if k - starts[-1] == most or sum(sizes[starts[-1] : k + 1]) > room:
                starts.append(k)
        return [slice(*ends) for ends in itertools.pairwise([*starts, len(sizes)])]

    full = cut(len(sizes))
    return min(cut(math.ceil(len(sizes) / len(full))), full, key=len)


def _numeric(frame: pd.DataFrame) -> list[bool]:
    return [pd.api.types.is_numeric_dtype(dtype) for dtype in frame.dtypes]


def _cells(frame: pd.DataFrame) -> list[list[str]]:
    """The header and the rows, as text."""

    def cell(value: Any) -> str:
        return "" if pd.isna(value) is True else f"{value:.6g}" if isinstance(value, float) else str(value)

    return [[cell(value) for value in row] for row in [frame.columns, *frame.itertuples(index=False)]]


def _disarmed(text: str) -> str:
    if "\r" in text:  # the writer would leave it unquoted, to start a new row
        text = re.sub(r"\r\n?", "\n", text)
    return f"'{text}" if FORMULA.match(text) and not SIGNED_NUMBER.fullmatch(text) else text


def _restored(text: str) -> str:
    return text.removeprefix("'") if FORMULA.match(text) else text


def _with_text_changed(frame: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    """Most tables have no text to change, and a large comparison reads thousands of them."""

    def changes(values: Any) -> dict[str, str]:
        texts = {value for value in values if isinstance(value, str)}
        return {text: changed for text in texts if (changed := change(text)) != text}

    titles = changes(frame.columns.tolist())
    frame = frame.rename(columns=titles) if titles else frame.copy(deep=False)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind == "O" and (new := changes(cells := frame.iloc[:, position].tolist())):
            changed = [new.get(cell, cell) if isinstance(cell, str) else cell for cell in cells]
            frame.isetitem(position, pd.Series(changed, frame.index, object).infer_objects())
    return frame
