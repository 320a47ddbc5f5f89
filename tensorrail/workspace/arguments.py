"""A stage's settings as DVC spells them in its command, which is how DVC knows that they changed."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any


def are_spelled(sections: Sequence[Any], arguments: Sequence[str]) -> bool:
    """Whether `arguments` are what DVC makes of `${SECTION}` for each of `sections`.

    DVC's own `to_str` is not used, as importing it would delay every stage.
    """
    words = (word for section in sections for word in _words(section))
    return options(" ".join(arguments).split()) == options(" ".join(words).split())


def options(words: Iterable[str]) -> dict[str, list[str]]:
    """The values after each `--key`. It is the same whichever way DVC is set to spell lists and `false`."""
    found: dict[str, list[str]] = {}
    values = found[""] = []
    for word in words:
        if not word.startswith("--"):
            values.append(word)
        elif word != "--" and not word.startswith("--no-"):
            values = found.setdefault(word, [])
    return found


def unspelled(value: Any, key: str = "") -> dict[str, str]:
    """By dotted key, the values that a command leaves out or could confuse: `[]`, `[1]`, `"1"`, a null."""
    if isinstance(value, dict) and (value or not key) and all(isinstance(name, str) for name in value):
        found = (unspelled(inner, f"{key}.{name}") for name, inner in value.items())
        return {place: text for one in found for place, text in one.items()}
    if isinstance(value, list):
        if len(value) < 2:
            return {key: repr([type(inner).__name__ for inner in value])}
        plain = not any(isinstance(inner, bool) or unspelled(inner) for inner in value)
    elif isinstance(value, str):
        plain = not value.lstrip("+-.")[:1].isdigit()
    else:
        plain = value is True or type(value) in (int, float)
    return {} if plain else {key: repr(value)}


def _words(value: Any, key: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            if isinstance(name, str):  # DVC leaves out any other key.
                yield from _words(inner, f"{key}.{name}" if key else f"--{name}")
    elif isinstance(value, list):
        yield from (f"{key} {inner}" for inner in value)
    elif value is not False:
        yield key if value is True else f"{key} {value}"
