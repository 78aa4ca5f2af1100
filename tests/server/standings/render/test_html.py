"""Standings as an HTML page."""

import re
import warnings
from html.parser import HTMLParser
from itertools import permutations

from kumite_server.league.results import Stage, StageFormat
from kumite_server.standings.render.html import render_html
from kumite_system.sanitize import escape_control_characters
from standings_factories import (
    ADVERSARIAL_NAMES,
    create_game,
    create_standings,
    create_transitive_standings,
)


class PageParser(HTMLParser):
    """Collects the tags, URLs and text nodes of the page for `standings`."""

    def __init__(self, standings):
        super().__init__()
        self.tags, self.urls, self.text_nodes = [], [], []
        self.feed(render_html(standings).decode())

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.urls += [value or "" for key, value in attrs if key in ("src", "href")]

    def handle_data(self, data):
        self.text_nodes.append(data)


def test_page_escapes_names_and_is_self_contained():
    stage = Stage(StageFormat.THESIS, ADVERSARIAL_NAMES[0])
    games = [create_game(*names, stage=stage) for names in permutations(ADVERSARIAL_NAMES, 2)]
    games.append(create_game(*ADVERSARIAL_NAMES[:2], fault_messages=(ADVERSARIAL_NAMES[0], None)))
    standings = create_standings(ADVERSARIAL_NAMES, *games)
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        page = PageParser(standings.model_copy(update={"title": "</title><script>"}))
    assert "script" not in page.tags
    assert page.tags.count("img") == 2
    assert all(url.startswith(("#", "data:image/svg+xml;")) for url in page.urls)
    assert set(map(escape_control_characters, ADVERSARIAL_NAMES)) <= set(page.text_nodes)


def test_only_a_majority_of_rounds_is_bold():
    games = [create_game("a", "b", "WWL"), create_game("a", "c"), create_game("c", "a")]
    assert re.findall(rb"<b>(\d+)</b>", render_html(create_standings("abc", *games))) == [b"2"]


def test_rendering_is_deterministic():
    pages = {render_html(create_transitive_standings("abc")) for _ in range(2)}
    assert len(pages) == 1
