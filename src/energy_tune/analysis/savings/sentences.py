"""A saving in plain words, for the terminal, the page and Python alike."""

from collections.abc import Iterator
from dataclasses import replace

from energy_tune.analysis.savings.events import Event
from energy_tune.analysis.savings.summary import Doubt, Summary, Total
from energy_tune.core.guideline import MAX_FRACTIONAL_UNCERTAINTY
from energy_tune.core.words import amount, count, listed, number, some

KINDS = {"outage": "outage", "step": "step", "unusual_day": "unusual day"}


def percent(confidence: float) -> str:
    return f"{100 * confidence:g}%"


def finding(summary: Summary) -> str:
    return "doubtful" if summary.doubts else {1: "saving", 0: "no change", -1: "increase"}[summary.total.sign]


def answer(summary: Summary) -> list[str]:
    """The first sentence is the headline."""
    lines = [*headline(summary), *_worth(summary), *_typical_year(summary), *events_sentences(summary)]
    fit = [] if summary.fit.is_fit is False else [summary.fit.sentence]
    return [*lines, *fit, *_describe_uncertainties(summary)]


def headline(summary: Summary) -> list[str]:
    """Return the figure and what it shows. A doubt or an unfit baseline comes before both."""
    fit, total, unit, confidence = summary.fit, summary.total, summary.unit, summary.options.confidence
    unfit = [fit.sentence] if fit.is_fit is False else []
    if summary.doubts:
        first, *others = summary.doubts
        lines = [
            f"Doubtful, since {first.cause}: the saving (predicted minus actual) would be "
            f"{figure(total, unit, confidence)}, but {_describe_other_way(summary, first)}. {first.remedy}",
            *(f"Also, {each.cause}: {_describe_other_way(summary, each)}. {each.remedy}" for each in others),
        ]
        return [*lines, *unfit]
    line = saving_line(total, unit, confidence)
    if summary.options.uncertainty == "guideline14":
        line += " The interval is that of ASHRAE Guideline 14."
    return [f"The baseline is unfit, so do not rely on this figure. {line}" if unfit else line, *unfit]


def _describe_other_way(summary: Summary, doubt: Doubt) -> str:
    if (total := summary.cases.get(doubt.case)) is None:
        return "that figure is not established"
    share = "" if total.share is None else f", or {total.share:z.1%},"
    return f"it is {amount(total.saving, summary.unit)}{share} {doubt.case}"


def saving_line(total: Total, unit: str, confidence: float) -> str:
    return f"Saving (predicted minus actual): {figure(total, unit, confidence)}. {meaning(total)}"


def figure(total: Total, unit: str, confidence: float) -> str:
    share = "" if total.share is None else f", or {share_text(total)} of the baseline"
    ends = f"{number(total.lower)} to {number(total.upper)}"
    return f"{amount(total.saving, unit)} ({percent(confidence)} interval {ends}){share}"


def share_text(total: Total) -> str:
    return (
        "–" if total.share is None else f"{total.share:z.1%} ± {total.half_width / abs(total.baseline):.1%}"
    )


def meaning(total: Total) -> str:
    if not total.sign:
        return "The interval includes zero, so no change is shown."
    return f"Consumption is {'lower' if total.sign > 0 else 'higher'} than predicted, beyond chance."


def _worth(summary: Summary) -> Iterator[str]:
    total, options, parts = summary.total, summary.options, []
    for rate, unit in ((options.price, options.currency or "in money"), (options.carbon, "kg CO2e")):
        if rate is not None:
            ends = f"{number(rate * total.lower)} to {number(rate * total.upper)}"
            parts.append(f"{amount(rate * total.saving, unit)} ({ends})")
    if parts:
        yield f"That {'would be' if summary.doubts else 'is'} {listed(parts)}."


def _typical_year(summary: Summary) -> Iterator[str]:
    if summary.typical_year:
        text = figure(summary.typical_year, summary.unit, summary.options.confidence)
        yield f"In a typical year's weather it would be {text}."


def events_sentences(summary: Summary) -> Iterator[str]:
    def told(events: list[Event]) -> str:
        parts = []
        for kind, noun in KINDS.items():
            if ours := [event for event in events if event.kind == kind]:
                dates = "" if kind == "unusual_day" else f" ({some(map(_described, ours))})"
                parts.append(count(len(ours), noun) + dates)
        return listed(parts)

    left_out = [event for event in summary.events if not event.counted]
    if left_out:
        yield f"Left out: {told(left_out)}."
    if counted := [event for event in summary.events if event.counted]:
        yield f"Counted: {told(counted)}."
    if pooled := summary.pooled_rows:
        starts = some(run.start[:10] for run in pooled)
        yield (
            f"Counted as a whole: {count(len(pooled), 'interval')} in which a reading makes up for a gap "
            f"or an estimate, from {starts}."
        )
    for text, energy in summary.adjustments.items():
        yield f"The adjustment {text} adds {amount(energy, summary.unit)} to the baseline."


def _described(event: Event) -> str:
    dates = event.start if event.start == event.end else f"{event.start} to {event.end}"
    return dates if event.kind == "outage" else f"{event.size:+.0%} from {dates}"


def _describe_uncertainties(summary: Summary) -> Iterator[str]:
    half_width, saving, level = (
        summary.guideline_half_width,
        abs(summary.total.saving),
        percent(summary.options.confidence),
    )
    if half_width is None:
        return
    fraction = (
        f"{half_width / saving:.0%} of the saving" if half_width < 10 * saving else "far above the saving"
    )
    verdict = "within" if half_width <= MAX_FRACTIONAL_UNCERTAINTY * saving else "over"
    yield (
        f"Guideline 14's fractional savings uncertainty is {fraction} (±{amount(half_width, summary.unit)} "
        f"at {level}), {verdict} the limit of {MAX_FRACTIONAL_UNCERTAINTY:.0%}. It does not allow for a "
        "level that wanders between years."
    )
    if summary.options.uncertainty == "guideline14":
        drift_total = replace(summary.total, half_width=summary.drift_half_width)
        text = figure(drift_total, summary.unit, summary.options.confidence)
        yield f"Allowing for that, the saving is {text}. {meaning(drift_total)}"
