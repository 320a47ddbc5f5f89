"""Add the release's lines to a folder's own ignore files and DVC settings."""

import re
from configparser import ConfigParser
from pathlib import Path

from tensorrail.custom.files import Files
from tensorrail.workspace.template import RULES, read_files


def merged_rules(root: Path, shipped: Files) -> Files:
    """The ignore files that lack a rule of the release. The user's lines come last, where they win."""
    current, merged = read_files(root, RULES), {}
    for name in RULES:
        own = current.get(name, b"")
        if missing := _missing_rules(shipped[name], own) if own else shipped[name]:
            merged[name] = missing + own
    return merged


def merged_config(own: str, shipped: str) -> str:
    """`.dvc/config` with the release's settings for the keys that it leaves open."""
    wanted = ConfigParser()
    wanted.read_string(shipped)
    own += "\n" if own and not own.endswith("\n") else ""
    for section in wanted.sections():
        found = re.search(rf"^[ \t]*\[{section}\].*\n((?:(?![ \t]*\[).*\n)*)", own, re.MULTILINE)
        present = re.findall(r"^\s*(\w+)\s*=", found[1], re.MULTILINE) if found else []
        lines = "".join(
            f"    {key} = {value}\n" for key, value in wanted[section].items() if key not in present
        )
        own = own[: found.end()] + lines + own[found.end() :] if found else f"{own}[{section}]\n{lines}"
    return own


def _missing_rules(shipped: bytes, own: bytes) -> bytes:
    """Each paragraph's comment comes along with the rules of it that `own` lacks."""
    known, missing = set(own.splitlines()), b""
    for paragraph in shipped.split(b"\n\n"):
        lines = [line for line in paragraph.splitlines() if line not in known]
        if any(not line.startswith(b"#") for line in lines):
            missing += b"\n".join([*lines, b"", b""])
    return missing
