def test_the_demo_gives_three_kinds_of_fix_and_leaves_the_ledger_alone(world):
    world.judge()
    assert "DEMO" in world.run("report", "--demo").stdout
    found = world.json("report", "--demo")["suggestions"]
    assert [item["remedy"]["kind"] for item in found] == ["edit", "hook", "rule"]
    assert not world.state.exists()
    assert world.judge_calls() == []
