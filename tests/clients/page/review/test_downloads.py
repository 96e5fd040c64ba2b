import pytest

from tests.clients.page.site import in_browser

pytestmark = in_browser


@pytest.mark.parametrize(("locale", "delimiter"), [("en-GB", ","), ("de-DE", ";")])
async def test_the_tables_suit_the_browsers_locale(site, locale, delimiter):
    game = await (await site.client("Ana")).create()
    await game.guess(37)
    visitor = await site.visit(f"m/{game.code}", locale=locale)
    for link in ("Guesses (CSV)", "Round by round (CSV)"):
        async with visitor.page.expect_download() as download:
            await visitor.follow(link)
        saved = await (await download.value).path()
        assert saved.read_text("utf-8-sig").startswith(f"match{delimiter}round")
