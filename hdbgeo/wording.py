"""Numbers as they stand in a sentence."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def describe(metres: float) -> str:
    if metres < 999.5:
        return f"{metres:.3g} m"
    return f"{metres / 1000:,.1f}".removesuffix(".0") + " km"
