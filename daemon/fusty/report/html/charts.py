"""The geometry of the report's two kinds of chart: a line over time, and stacked bars."""

from collections.abc import Sequence
from datetime import date

from msgspec import Struct

from fusty.report.growth import Series

# In the units of the SVG's view box, where y grows downwards.
_WIDTH = 300
_HEIGHT = 120
_LEFT = 4
_RIGHT = _WIDTH - 4
_TOP = 10
_BOTTOM = 100
_DATES_Y = 115
_LIMIT_LABEL_X = 6
_LABEL_ABOVE = -4
_LABEL_BELOW = 13
_NO_ROOM_ABOVE = 50  # a limit that is drawn higher than this has its label below it
_HEADROOM = 1.05


class Position(Struct, frozen=True):
    """A point in a line chart's view box."""

    x: float
    y: float


class LimitLine(Struct, frozen=True, kw_only=True):
    """The dashed line that marks a limit."""

    value: int
    path: str
    label_at: Position


class LineChart(Struct, frozen=True, kw_only=True):
    """A count over time, drawn in steps. `line` and `area` are SVG path data."""

    label: str
    value: int  # today's
    is_over_limit: bool
    first_day: date
    today: date
    line: str
    area: str
    dot_at: Position
    limit: LimitLine | None
    view_box: str = f"0 0 {_WIDTH} {_HEIGHT}"
    first_day_at: Position = Position(_LEFT, _DATES_Y)
    today_at: Position = Position(_RIGHT, _DATES_Y)


class _Scale:
    """Turns the days and values of one series into coordinates."""

    def __init__(self, series: Series) -> None:
        self._first_day = series.points[0].day
        self._days = (series.points[-1].day - self._first_day).days
        highest = max(point.value for point in series.points)
        self._ceiling = max(highest, series.limit or 0, 1) * _HEADROOM

    def x(self, day: date) -> float:
        share = (day - self._first_day).days / self._days if self._days else 1
        return round(_LEFT + (_RIGHT - _LEFT) * share, 1)

    def y(self, value: int) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * value / self._ceiling, 1)


def line_chart(series: Series) -> LineChart:
    """Return the shapes that draw a series, scaled so that its limit is in view too."""
    scale = _Scale(series)
    first = series.points[0]
    last = series.points[-1]
    steps = "".join(f"H{scale.x(point.day)}V{scale.y(point.value)}" for point in series.points)
    line = f"M{_LEFT} {scale.y(first.value)}{steps}"
    return LineChart(
        label=series.label,
        value=last.value,
        is_over_limit=series.limit is not None and last.value > series.limit,
        first_day=first.day,
        today=last.day,
        line=line,
        area=f"{line}V{_BOTTOM}H{_LEFT}Z",
        dot_at=Position(scale.x(last.day), scale.y(last.value)),
        limit=_limit_line(series.limit, scale) if series.limit else None,
    )


def _limit_line(limit: int, scale: _Scale) -> LimitLine:
    y = scale.y(limit)
    label_offset = _LABEL_BELOW if y < _NO_ROOM_ABOVE else _LABEL_ABOVE
    return LimitLine(value=limit, path=f"M{_LEFT} {y}H{_RIGHT}", label_at=Position(_LIMIT_LABEL_X, y + label_offset))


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


class Segment(Struct, frozen=True):
    """An amount, and its share of the chart's width."""

    amount: Amount
    percent: float


class Bar(Struct, frozen=True, kw_only=True):
    """A stack, drawn to scale."""

    label: str
    segments: list[Segment]
    total: str


def bar_chart(stacks: Sequence[Stack], *, limit: int = 0) -> list[Bar]:
    """Return a bar for each stack. The full width stands for the largest stack, or for the limit if that is more."""
    largest = max(sum(amount.size for amount in stack.amounts) for stack in stacks)
    full_width = max(largest, limit)
    return [_bar(stack, full_width) for stack in stacks]


def _bar(stack: Stack, full_width: int) -> Bar:
    # A segment is always at least two pixels wide, so an amount of nothing must have none.
    segments = [Segment(amount, 100 * amount.size / full_width) for amount in stack.amounts if amount.size]
    return Bar(label=stack.label, segments=segments, total=stack.total)
