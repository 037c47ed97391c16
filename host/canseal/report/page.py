"""Puts the report together: the page, and a file for each of its charts and tables."""

from collections.abc import Mapping, Sequence
from itertools import groupby

import jinja2

from canseal.report.blocks import Chart, Column, Table
from canseal.report.charts.svg import as_svg
from canseal.report.export import as_csv
from canseal.report.study import setups_of
from canseal.report.topics import all_topics
from canseal.report.wording import SOURCE_TITLES, figure
from canseal.results.model import Results
from canseal.results.report_files import Attachment, Report


def render_report(runs: Mapping[str, Results]) -> Report:
    """For one run, or for several by name."""
    setups = setups_of(runs)
    topics = all_topics(runs, setups)
    blocks = [block for topic in topics for block in topic.blocks]
    charts = {block.file_name: as_svg(block) for block in blocks if isinstance(block, Chart)}
    page = _template().render(
        runs=runs,
        topics=topics,
        charts=charts,
        sources={setup.source for setup in setups},
        native=any(results.native for results in runs.values()),
        summaries=[summary for setup in setups for summary in setup.summaries],
        skipped=sum(len(results.skipped) for results in runs.values()),
        warnings=sum(len(results.errors) + len(results.notices) for results in runs.values()),
    )
    attachments = [
        Attachment(
            name=block.file_name,
            title=block.caption.title,
            source=" and ".join(block.caption.sources),
            text=as_csv(block) if isinstance(block, Table) else charts[block.file_name].file,
        )
        for block in blocks
    ]
    return Report(page, attachments)


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("canseal.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(figure=figure, spans=_spans)
    environment.globals.update(SOURCE_TITLES=SOURCE_TITLES)
    return environment.get_template("page.html")


def _spans(columns: Sequence[Column]) -> list[tuple[str, int]]:
    """Each shared title, with the number of columns under it."""
    return [(over, len(list(group))) for over, group in groupby(columns, lambda each: each.over)]
