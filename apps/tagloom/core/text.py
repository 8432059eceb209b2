def storable(text: str, most: int = 1500) -> str:
    """For text from outside. PostgreSQL refuses NUL, and either database a lone surrogate."""
    return "".join(
        c if c.isprintable() or c in "\t\n" else "\N{REPLACEMENT CHARACTER}" for c in text[:most]
    )
