"""What a Python file does and imports, apart from how it is written and described."""

import ast
import functools
import hashlib
import re
from typing import Any, NamedTuple

from tensorrail.workspace.imports import imported_names

# A register names its modules in strings, and imports them on use.
MODULE_NAME = re.compile(r"(tensorrail(?:\.\w+)+)(?::\w+)?")
DESCRIPTIONS = ("description", "help")


class ModuleDigest(NamedTuple):
    digest: str
    imports: list[str]


@functools.cache
def summarize(source: bytes, package: str, functions: bool = True) -> ModuleDigest:
    """`package` resolves relative imports. Without `functions`, only what runs on import counts."""
    tree = _WithoutProse().visit(ast.parse(source))
    if not functions:
        tree.body = [node for node in tree.body if not isinstance(node, ast.FunctionDef)]
    named = [match[1] for node in ast.walk(tree) if (match := MODULE_NAME.fullmatch(_text(node) or ""))]
    digest = hashlib.sha256(_spelled(tree).encode()).hexdigest()
    return ModuleDigest(digest, sorted({*imported_names(tree, package), *named}))


class _WithoutProse(ast.NodeTransformer):
    """Drops docstrings, descriptions, and what only a type checker reads."""

    def visit_Expr(self, node: ast.Expr) -> Any:
        return self.generic_visit(node) if _text(node.value) is None else None

    def visit_keyword(self, node: ast.keyword) -> Any:
        is_prose = node.arg in DESCRIPTIONS and isinstance(node.value, ast.Constant | ast.JoinedStr)
        return None if is_prose else self.generic_visit(node)

    def visit_If(self, node: ast.If) -> Any:
        self.generic_visit(node)
        name = getattr(node.test, "id", None) or getattr(node.test, "attr", None)
        return node.orelse if name == "TYPE_CHECKING" else node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> Any:
        # Some releases of Python pad an f-string with empty pieces.
        node.values = [piece for piece in node.values if _text(piece) != ""]
        return self.generic_visit(node)


def _text(node: ast.AST) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def _spelled(value: Any) -> str:
    """As `ast.dump`, but the same on every Python: the fields that newer ones add are empty, and left out."""
    if isinstance(value, list):
        return f"[{','.join(map(_spelled, value))}]"
    if not isinstance(value, ast.AST):
        return ascii(value)
    fields = [f"{key}={_spelled(part)}" for key, part in ast.iter_fields(value) if part not in (None, [])]
    return f"{type(value).__name__}({','.join(sorted(fields))})"
