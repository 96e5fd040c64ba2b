import json

from playwright.async_api import expect

from tests.clients.page.site import in_browser

pytestmark = in_browser


async def test_a_link_carries_a_player_to_another_device_and_into_no_request(site):
    ana = await site.visit()
    for _ in range(3):
        await expect(ana.page.get_by_text("Keep them safe")).to_have_count(0)
        await ana.guess(37)
        await ana.sees("Best score")
        await ana.page.goto("./")
    await ana.guess(50)
    code = ana.code
    await ana.page.goto("./")
    await ana.follow("Keep them safe")
    await ana.sees("Play on another device")
    assert "identity=" not in await ana.page.content()
    await expect(ana.page.get_by_label("QR code")).to_have_count(0)
    await ana.press("Show my link")
    await expect(ana.page.get_by_label("QR code")).to_be_visible()
    link = await ana.page.get_by_label("Identity link").locator("pre").inner_text()
    token = link.partition("#identity=")[2].partition("&")[0]

    phone = await site.visit()
    other_tab = await phone.tab(f"m/{code}")
    await other_tab.sees("Watching")
    requests = []
    phone.page.on("request", lambda sent: requests.append(f"{sent.url} {sent.headers}"))
    await phone.page.goto(link)
    await expect(phone.page.get_by_role("dialog")).to_contain_text("Play as")
    assert token not in phone.page.url
    await phone.confirm("Cancel")
    assert token not in await phone.page.evaluate("JSON.stringify([localStorage, history.state])")
    await phone.page.go_back()
    assert token not in phone.page.url

    await phone.page.goto("about:blank")
    await phone.page.goto(link)
    await phone.confirm("Use this identity")
    await expect(phone.main.locator(".bests dd")).to_have_text(["1,090", "1", "3"])
    await expect(other_tab.history).to_have_text(["50"])
    assert requests
    assert not [sent for sent in requests if token in sent]


async def test_a_link_to_an_old_address_is_pasted_as_it_comes(site):
    token = "a-terminal_token-0123456789"
    game = await (await site.client("Åna B", token=token)).create()
    await game.guess(50)
    ana = await site.visit("./#devices")
    field = ana.page.get_by_label("A link to use")
    await field.fill("http://old.example/#identity=short")
    await ana.press("Use it")
    await ana.sees("not a whole identity link")
    await ana.press("Dismiss")
    await field.fill(f"http://old.example/#identity={token[:-1]}")
    await ana.press("Use it")
    await ana.sees("not a whole identity link")
    await field.fill(f" <http://old.example/#identity={token[:9]} {token[9:]}&name=%C3%85na%20B> ")
    await ana.press("Use it")
    await expect(ana.page.get_by_role("dialog")).to_contain_text("Play as Åna B")
    async with ana.page.expect_navigation():
        await ana.confirm("Use this identity")
    await ana.sees("Åna B in this browser")
    await ana.follow("hotcold: home")
    await ana.sees("You are Åna B")
    await ana.page.goto(f"m/{game.code}")
    await expect(ana.history).to_have_text(["50"])


async def test_a_saved_name_moves_over_once_and_a_new_one_reaches_the_other_device(site):
    token = "a-token-of-the-older-page-0123456"
    saved = "localStorage.getItem('hotcold:1:/')"
    devices = [await site.visit() for _ in range(2)]
    for device, name in zip(devices, ("Ana Real", "Older name"), strict=True):
        await device.sees("You are")
        kept = json.dumps({"token": token, "name": name})
        await device.page.evaluate("kept => localStorage.setItem('hotcold:1:/', kept)", kept)
        await device.page.reload()
        await device.sees("You are Ana Real")
        await device.page.wait_for_function(f"() => !JSON.parse({saved}).name")
    phone, laptop = devices
    await phone.press("Change name")
    await phone.page.get_by_role("dialog").get_by_label("Name").fill("Owl")
    await phone.confirm("Save")
    await laptop.sees("You are Owl")
    await phone.page.reload()
    await phone.sees("You are Owl")
