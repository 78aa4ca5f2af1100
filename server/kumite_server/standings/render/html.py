"""Rendering standings as one HTML page that needs no script and no other file."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from kumite_server.standings.model import Standings
from kumite_server.standings.render.plots import ROW_HEIGHT_PIXELS, draw_plots
from kumite_server.standings.render.table_model import (
    build_overall_table,
    build_stage_table,
    format_summary,
)
from kumite_system.sanitize import escape_control_characters


def render_html(standings: Standings) -> bytes:
    """Return the page for `standings`, encoded in UTF-8."""
    environment = Environment(
        loader=PackageLoader("kumite_server.standings.render", "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["escape_control_characters"] = escape_control_characters
    stage_tables = [build_stage_table(stage) for stage in standings.stages]
    page = environment.get_template("page.html").render(
        standings=standings,
        summary=format_summary(standings),
        overall_table=build_overall_table(standings),
        stage_tables=stage_tables,
        distinct_cells={
            cell for table in stage_tables for row in table.rows for cell in row.head_to_head_cells
        },
        plots=draw_plots(standings),
        row_height=ROW_HEIGHT_PIXELS,
    )
    return page.encode()
