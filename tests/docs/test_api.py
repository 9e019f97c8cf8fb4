"""The API's requests in the manual are those of the panel."""

import re

from tests.docs.manual import PAGES
from tests.panel.running import running


def test_the_manual_lists_exactly_the_requests_of_the_api(site):
    with running(site) as panel:
        paths = panel.script().get("/api/v1/openapi.json").json()["paths"]
    served = {
        method.upper() + " " + re.sub(r"\{\w+\}", "*", path.removeprefix("/api/v1"))
        for path, methods in paths.items()
        for method in methods
    }
    listed = {
        re.sub(r"/[A-Z]+", "/*", found[1] + found[2])
        for page in PAGES.values()
        for span in page.spans
        if (found := re.match(r"((?:GET|POST|PUT|PATCH|DELETE) )(?:/api/v1)?(/[^?]*)", span))
    }
    assert listed == served
