"""The geometry of the report's two kinds of chart: a line over time, and stacked bars."""

from collections.abc import Sequence
from datetime import date

from msgspec import Struct

from fusty.report.growth import Series

# A line chart is drawn in a square of this side, where y grows downwards. The page stretches it to fit.
_SIDE = 100
_HEADROOM = 1.08


class LineChart(Struct, frozen=True, kw_only=True):
    """A count over time, drawn in steps. `line`, `area` and `limit_line` are SVG path data."""

    label: str
    value: int  # today's
    limit: int | None
    first_day: date
    today: date
    line: str
    area: str
    limit_line: str
    view_box: str = f"0 0 {_SIDE} {_SIDE}"

    @property
    def has_history(self) -> bool:
        """Whether any earlier day is known, without which there is no line to draw."""
        return self.first_day < self.today

    @property
    def is_over_limit(self) -> bool:
        """Whether today's value is more than is recommended."""
        return self.limit is not None and self.value > self.limit


class _Scale:
    """Turns the days and values of one series into coordinates."""

    def __init__(self, series: Series) -> None:
        self._first_day = series.points[0].day
        self._days = (series.points[-1].day - self._first_day).days
        highest = max(point.value for point in series.points)
        self._ceiling = max(highest, series.limit or 0, 1) * _HEADROOM

    def x(self, day: date) -> float:
        share = (day - self._first_day).days / self._days if self._days else 1
        return round(_SIDE * share, 1)

    def y(self, value: int) -> float:
        return round(_SIDE * (1 - value / self._ceiling), 1)


def line_chart(series: Series) -> LineChart:
    """Return the shapes that draw a series, scaled so that its limit is in view too."""
    scale = _Scale(series)
    first = series.points[0]
    last = series.points[-1]
    steps = "".join(f"H{scale.x(point.day)}V{scale.y(point.value)}" for point in series.points)
    line = f"M0 {scale.y(first.value)}{steps}"
    return LineChart(
        label=series.label,
        value=last.value,
        limit=series.limit,
        first_day=first.day,
        today=last.day,
        line=line,
        area=f"{line}V{_SIDE}H0Z",
        limit_line=f"M0 {scale.y(series.limit)}H{_SIDE}" if series.limit else "",
    )


class Amount(Struct, frozen=True, kw_only=True):
    """How much there is of one thing, such as 1,200 "characters"."""

    size: int
    label: str
    css_class: str


class Stack(Struct, frozen=True, kw_only=True):
    """The amounts that one bar stands for, and the text on either side of it."""

    label: str
    amounts: list[Amount]
    total: str
    warning: str = ""  # to stand under the bar


class Segment(Struct, frozen=True):
    """An amount, and its share of the chart's width."""

    amount: Amount
    percent: float


class Bar(Struct, frozen=True, kw_only=True):
    """A stack, drawn to scale."""

    label: str
    segments: list[Segment]
    total: str
    warning: str


def bar_chart(stacks: Sequence[Stack], *, limit: int = 0) -> list[Bar]:
    """Return a bar for each stack. The full width stands for the largest stack, or for the limit if that is more."""
    largest = max(sum(amount.size for amount in stack.amounts) for stack in stacks)
    full_width = max(largest, limit)
    return [_bar(stack, full_width) for stack in stacks]


def _bar(stack: Stack, full_width: int) -> Bar:
    # A segment is always at least two pixels wide, so an amount of nothing must have none.
    segments = [Segment(amount, 100 * amount.size / full_width) for amount in stack.amounts if amount.size]
    return Bar(label=stack.label, segments=segments, total=stack.total, warning=stack.warning)
