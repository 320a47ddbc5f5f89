"""Keep secrets out of URLs. `{NAME}` in one stands for the environment variable NAME.

DVC's interpolation and the shell both leave that spelling alone, as it has no `$`.
"""

import os
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from tensorrail.errors import UserError

VARIABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
VARIABLE = re.compile(rf"\{{({VARIABLE_NAME.pattern})\}}")
DATABASE_URL = re.compile(  # Any with a login, and those of SQLAlchemy's own dialects.
    r"\s*(?!https?:)([\w+]+://\S*@|(postgres|mysql|mariadb|mssql|oracle|sqlite)[\w+]*://)", re.IGNORECASE
)
CONNECTION_ADVICE = (
    "should be the name of an environment variable, such as SALES_DB, that holds the database's URL"
)
URL = re.compile(r"https?://[!#-&(-~]+", re.IGNORECASE)  # Up to a space or a quote.
WORD = re.compile(r"\S*[^\s'\".,:;)]")  # Of a message, without the punctuation after it.
LOGIN = re.compile(
    r"^(?P<scheme>[^:?]*\w://?)"  # A Path keeps one slash of the two.
    r"(?P<user>[^/?#:\[]*)"
    r"(?::(?!\d{1,5}[/?])(?P<password>.*?))?"  # Anything but a port and its path.
    r"@(?![^/?]*@)"
)
QUERY_ITEM = re.compile(r"(?<=[?&])(?P<key>[^=&#?]+)=(?P<value>[^&#]+)")
SECRET_KEY = re.compile(
    r"token|secret|passw(or)?d|credential|signature|(api|access|auth|app|subscription)key|jwt"
    r"|(^|[\W_])(key|sig|auth|authorization|pass|pwd?|appid)$",
    re.IGNORECASE,
)
# A key to order or find data by. Any other `…_key` is taken for a secret.
DATA_KEY = re.compile(
    r"(^|[\W_])(sort|order|group|partition|primary|foreign|join|index|lookup|filter|search|cache|row|column"
    r"|field|table|data|dataset|series|metric|date|time|item|object|file|project|report)[\W_]key$",
    re.IGNORECASE,
)
# Long random values under these keys name a thing, and don't grant access to it.
PLAIN_KEY = re.compile(
    r"(ids?|ref|sha|rev|commit|version|hash|file|path|name|series|dataset)$", re.IGNORECASE
)
RANDOM_VALUE = re.compile(r"(?=[\w+/=%.-]{20,}$).*?(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{16}", re.IGNORECASE)


def without_secrets(url: str, dataset: str = "") -> tuple[str, list[str]]:
    """The URL with a variable in place of each password or token, and those variables' names."""
    names: list[str] = []

    def hide(value: str, key: str) -> str:
        if not value or VARIABLE.search(value):
            return value
        name = re.sub(r"[^A-Z0-9]+", "_", f"{dataset}_{key}".upper()).lstrip("_0123456789") or "SECRET"
        names.append(f"{name}_{len(names) + 1}" if name in names else name)
        return f"{{{names[-1]}}}"

    def login(found: re.Match[str]) -> str:
        scheme, user, password = found.groups()
        # Some services take a token as the user's name.
        user = hide(user, "token") if not password or RANDOM_VALUE.match(user) else user
        return f"{scheme}{user}{'' if password is None else ':' + hide(password, 'password')}@"

    def query_item(found: re.Match[str]) -> str:
        key, value = found.groups()
        secret = SECRET_KEY.search(DATA_KEY.sub("", key)) or (
            RANDOM_VALUE.match(value) and not PLAIN_KEY.search(key)
        )
        return f"{key}={hide(value, key) if secret else value}"

    return QUERY_ITEM.sub(query_item, LOGIN.sub(login, url)), names


def redacted(url: str) -> str:
    """The URL as a message may show it."""
    return without_secrets(url)[0]


def redacted_message(message: str) -> str:
    """Every word is taken for a URL, as a message may show one as a path, or only its last part."""
    return WORD.sub(lambda word: redacted(word[0]), message)


def holds_secret(text: str) -> bool:
    return any(without_secrets(url)[1] for url in URL.findall(text))


def filled_in(url: str) -> str:
    """The URL to request. A variable's value is escaped where it would break the URL's form."""

    def value(found: re.Match[str]) -> str:
        if not (text := os.environ.get(found[1], "").strip()):
            raise UserError(f"{redacted(url)} needs the environment variable {found[1]}; set it")
        return quote(text, safe="%+=" if found.start() < url.find("@") else "%+=/")

    return VARIABLE.sub(value, url)


def refuse_secrets(params: dict[str, Any]) -> None:
    """DVC copies a dataset's block into dvc.lock, its run cache and its log."""
    for name, block in params["datasets"].items():
        for place, text in _texts(block, f"datasets.{name}"):
            if place.endswith(".connection") and not VARIABLE_NAME.fullmatch(text):
                raise UserError(f"{place} {CONNECTION_ADVICE}; a build would record what is there now")
            if DATABASE_URL.match(text):
                raise UserError(
                    f"{place} holds a database's URL, which a build would record; put it in an environment "
                    "variable, and write `refresh: {query: …, connection: VARIABLE}`"
                )
            url, variables = without_secrets(text if place.endswith(".url") or URL.match(text) else "", name)
            if variables:
                raise UserError(
                    f"{place} holds a secret, which a build would record; write '{url}' "
                    f"there, and set {' and '.join(variables)} in the environment"
                )


def _texts(setting: object, place: str) -> Iterator[tuple[str, str]]:
    """Under any key, since a misspelled one is recorded too."""
    if isinstance(setting, str):
        yield place, setting
    for key, value in setting.items() if isinstance(setting, dict) else ():
        yield from _texts(value, f"{place}.{key}")
