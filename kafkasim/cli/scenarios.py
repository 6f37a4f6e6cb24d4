"""kafkasim scenarios"""

from typing import Annotated

import typer


def scenarios(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Print this one, to copy and change.")
    ] = None,
) -> None:
    """List the bundled scenarios, or print one."""
    from rich.table import Table

    from kafkasim.cli.render import show, text
    from kafkasim.spec.bundled import bundled_scenarios, bundled_text
    from kafkasim.spec.loader import parse_document

    if name is not None:
        print(bundled_text(name), end="")
        return
    grid = Table.grid(padding=(0, 2))
    grid.add_column(no_wrap=True)
    for each in bundled_scenarios():
        description = parse_document(bundled_text(each), each).get("description", "")
        first_sentence = " ".join(description.split()).partition(". ")[0].rstrip(".") + "."
        grid.add_row(text(each, "bold"), text(first_sentence))
    show([grid])
