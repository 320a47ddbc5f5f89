"""Run one SQL query into one Parquet file.

No error shows the connection string. A driver's words on a failed connection quote parts of it, and a
mistyped password can land in any part, so those are never passed on.
"""

import os
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import sqlalchemy
from sqlalchemy.exc import ArgumentError, DBAPIError, NoSuchModuleError

from tensorrail.data.reading.cells import check_size
from tensorrail.data.reading.frames import frame_cells
from tensorrail.errors import DownloadError, UserError

ROWS_AT_ONCE = 10_000
# What drivers say when another try would not help.
REFUSALS = {
    "authentication failed": "refused the login",
    "no password supplied": "asks for a password",
    "Access denied": "refused the login",
    "does not exist": "has no such database or user",
}


def run_query(query: str, variable: str, destination: Path) -> bool:
    """Say whether it gave any rows; if not, nothing is written. `variable` names the connection."""
    with _connect(_url(variable), variable) as connection:
        try:
            frame = _rows(connection, query)
        except DBAPIError as error:
            if error.connection_invalidated:
                raise DownloadError(f"the database in {variable} broke off the query") from None
            cause = str(error.orig).partition("\n")[0]
            cause = cause.replace(password, "***") if (password := connection.engine.url.password) else cause
            raise UserError(f"the query on {variable} failed: {cause}") from None
        except UserError as error:
            raise UserError(f"the result of the query on {variable}: {error}") from None
    if not frame.empty:
        cells = frame_cells(frame, head_only=False)
        pyarrow.parquet.write_table(pa.table(cells.columns, names=cells.names), destination)
    return not frame.empty


def _url(variable: str) -> sqlalchemy.URL:
    if not (text := os.environ.get(variable, "").strip()):
        raise UserError(f"the query needs the environment variable {variable}; set it to the database's URL")
    try:
        url = sqlalchemy.make_url(text)
    except (ArgumentError, ValueError):
        raise UserError(
            f"{variable} is not a database URL such as postgresql://HOST/NAME or sqlite:///FILE"
        ) from None
    # SQLite would make an empty database.
    if url.drivername == "sqlite" and "uri" not in url.query and not Path(url.database or "").is_file():
        raise UserError(f"the SQLite file that {variable} names does not exist")
    return url.set(drivername="postgresql+psycopg") if url.drivername in ("postgres", "postgresql") else url


def _connect(url: sqlalchemy.URL, variable: str) -> sqlalchemy.Connection:
    try:
        return sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).connect()
    except NoSuchModuleError:
        raise UserError(f"SQLAlchemy does not know the kind of database that {variable} names") from None
    except ImportError as error:
        package = "tensorrail[postgres]" if error.name == "psycopg" else error.name
        raise UserError(f"the database in {variable} needs a driver; install {package}") from None
    except (ArgumentError, ValueError, TypeError):
        raise UserError(f"the driver can't use the URL in {variable}; check its form and options") from None
    except DBAPIError as error:
        if refusal := next((ours for words, ours in REFUSALS.items() if words in str(error.orig)), None):
            raise UserError(f"the server in {variable} {refusal}") from None
        raise DownloadError(f"the database in {variable} can't be reached") from None


def _rows(connection: sqlalchemy.Connection, query: str) -> pd.DataFrame:
    """Nothing is committed. The text goes to the driver as it is, so `%` and `:` need no escape."""
    if connection.dialect.name == "sqlite":  # Its driver commits a DROP by itself.
        connection.exec_driver_sql("PRAGMA query_only = ON")
    connection.execution_options(no_parameters=True, stream_results=True, postgresql_readonly=True)
    result = connection.exec_driver_sql(query)
    if not result.returns_rows:
        raise UserError("it is not a table; write a SELECT")
    names, rows = list(result.keys()), list[tuple]()
    for part in result.partitions(ROWS_AT_ONCE):
        rows += map(tuple, part)
        check_size(32 * len(rows) * len(names), len(names))  # About the bytes of a Python value.
    return pd.DataFrame(rows, columns=names, dtype=object)
