"""HTML in which text is escaped unless it was built here, and the two charts that the report draws."""

import html
from collections.abc import Iterable, Mapping, Sequence
from datetime import date

from fusty.report.growth import Series
from fusty.text.words import printable


class Html(str):
    """Markup that is safe as it stands."""


def tag(name: str, /, *children: "str | Iterable[str]", **attributes: object) -> Html:
    """`tag("p.note", ...)` gives a paragraph of that class. An underscore in an attribute's name is a hyphen."""
    name, *classes = name.split(".")
    named = ({"class": " ".join(classes)} if classes else {}) | attributes
    opening = "".join(
        f' {key.replace("_", "-")}="{html.escape(printable(str(value)))}"' for key, value in named.items()
    )
    parts = (part for child in children for part in ([child] if isinstance(child, str) else child))
    inner = "".join(part if isinstance(part, Html) else html.escape(printable(part)) for part in parts)
    return Html(f"<{name}{opening}>" + ("" if name in ("input", "meta", "link") else f"{inner}</{name}>"))


_WIDTH, _HEIGHT, _TOP, _BOTTOM = 300, 120, 10, 100


def line_chart(series: Series) -> Html:
    (start, _), (today, now) = series.points[0], series.points[-1]
    most, days = (max(*(value for _, value in series.points), series.limit or 0, 1) * 1.05, (today - start).days)

    def x(day: date) -> float:
        return round(4 + (_WIDTH - 8) * ((day - start).days / days if days else 1), 1)

    def y(value: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * value / most, 1)

    steps = f"M4 {y(series.points[0][1])}" + "".join(f"H{x(day)}V{y(value)}" for day, value in series.points)
    over = series.limit is not None and now > series.limit
    shapes = [
        tag("path.area", d=f"{steps}V{_BOTTOM}H4Z"),
        tag("path.line", d=steps),
        tag("circle", cx=x(today), cy=y(now), r=3),
    ]
    if series.limit:
        shapes += [
            tag("path.limit", d=f"M4 {y(series.limit)}H{_WIDTH - 4}"),
            tag("text", f"limit {series.limit:,}", x=6, y=y(series.limit) + (13 if y(series.limit) < 50 else -4)),
        ]
    shapes += [
        tag("text", str(start) if days else "no history yet", x=4, y=115),
        tag("text.end", str(today), x=_WIDTH - 4, y=115),
    ]
    caption = tag("figcaption", series.label, tag("b", f"{now:,}"))
    chart = tag(
        "svg", shapes, viewBox=f"0 0 {_WIDTH} {_HEIGHT}", role="img", aria_label=f"{series.label}: {now} on {today}"
    )
    return tag("figure.over" if over else "figure", caption, chart)


def bars(rows: Mapping[str, Sequence[tuple[str, str, int]]], totals: Mapping[str, str], most: int = 0) -> Html:
    """Each row's segments are a class, a description and a size."""
    most = max(most, *(sum(size for *_, size in segments) for segments in rows.values()), 1)
    cells = (
        cell
        for label, segments in rows.items()
        for cell in (
            tag("span", label),
            tag(
                "span.track",
                [
                    tag(f"i.{kind}", style=f"width:{100 * size / most:.2f}%", title=title)
                    for kind, title, size in segments
                    if size
                ],
            ),
            tag("span.total", totals[label]),
        )
    )
    return tag("div.bars", cells)
