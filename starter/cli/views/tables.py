"""`masthead library tables` and `masthead library query`."""

from masthead.reading.layout.tables import cell_text
from masthead.tabular.describing import origin, remarks_on
from masthead.tabular.names import quoted
from masthead.text import count, one_line
from starter.app.knowledge import tables
from starter.app.session import Session
from starter.cli import terminal


async def listing(session: Session, project: str | None, as_json: bool) -> None:
    held = await tables.listing(session, project)
    if as_json:
        terminal.show_json([table.model_dump() for table in held])
        return
    for table in held:
        terminal.show(
            f"{quoted(table.name)}: {count(table.rows, 'row')} from {origin(table)}", "bold"
        )
        columns = [
            [quoted(column.name), f"{column.type} {column.unit}", one_line(column.examples, 60)]
            for column in table.columns
        ]
        terminal.show_table(["Column", "Type", "Values"], columns)
        for remark in remarks_on(table):
            terminal.show(remark, "dim")
        terminal.show()
    if not held:
        name = session.project(project)
        terminal.say(f"The project {name} has no tables. Add some: masthead library add PATH")


async def query(session: Session, sql: str, project: str | None, as_json: bool) -> None:
    result = await tables.query(session, sql, project)
    if as_json:
        terminal.show_json(
            result.model_dump(exclude=None if result.failed_totals else {"failed_totals"})
        )
    else:
        terminal.show_table(result.columns, [list(map(cell_text, row)) for row in result.rows])
