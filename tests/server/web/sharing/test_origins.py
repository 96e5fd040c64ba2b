from tests.support.nodes import Rig

ALLOW = "Access-Control-Allow-Origin"
PREFLIGHT = {
    "Access-Control-Request-Method": "POST",
    "Access-Control-Request-Headers": "authorization, content-type",
}


async def test_only_an_embed_may_be_framed_and_by_default_no_site_reads_the_api(rig):
    code = await (await rig.player()).create()
    others = ["/", f"/m/{code}", "/t/TAAAAAA", "/static/index.html", "/embed/", "/api/matches"]
    for path in [f"/embed/{code}", *others]:
        _, headers, _ = await rig.get(path, headers={"Origin": "https://blog.test"})
        [policy] = headers.get_all("Content-Security-Policy")
        assert "default-src 'none'" in policy and ALLOW not in headers
        assert ("frame-ancestors 'self'" in policy) == (path in others), path


async def test_the_api_answers_the_allowed_origins_and_no_others():
    async with Rig() as rig:
        await rig.start(allowed_origins=("HTTPS://Blog.test:443/games/", "http://club.test:8080"))
        allowed = ["https://blog.test", "http://club.test:8080"]
        for origin in [*allowed, "http://blog.test", "https://blog.test.other.test", "null"]:
            sent = {"Origin": origin}
            answers = [
                await rig.get("/api/matches", headers=sent),
                await rig.get("/api/matches/AAAAAA", headers=sent),
                await rig.get("/api/matches", "OPTIONS", sent | PREFLIGHT),
            ]
            expected = origin if origin in allowed else None
            assert [headers[ALLOW] for _, headers, _ in answers] == [expected] * 3
            assert (answers[2][0] == 200) == (origin in allowed)
            assert ALLOW not in (await rig.get("/metrics", headers=sent))[1]
