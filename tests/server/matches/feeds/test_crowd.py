async def test_an_overlay_is_not_a_spectator(rig):
    ana, overlay, fan = [await rig.player() for _ in range(3)]
    code = await ana.create(seats=2)
    await overlay.do("watch", match=code, overlay=True)
    await fan.do("watch", match=code)
    await overlay.do("follow_room", match=code)
    assert (await overlay.wait_for(type="crowd"))["watchers"] == 1
