"""Says what to install when an optional package is missing."""

import contextlib
from collections.abc import Iterator


@contextlib.contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Goes round the imports that the extra provides."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = (error.name or extra).partition(".")[0]
        raise ModuleNotFoundError(
            f"{purpose} needs {package}, which is not installed; "
            f'in Ukemi\'s source folder, run: pip install ".[{extra}]"',
            name=error.name,
        ) from error
