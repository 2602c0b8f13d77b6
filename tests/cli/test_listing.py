def test_the_flags_filter_and_the_operator_sees_hidden_games(cli):
    game = cli.new(players="Zoë,Blue")
    fork = cli.id("fork", game, "--at", 0)

    def ids(*flags):
        return [each["game"] for each in cli.json("list", *flags)]

    assert ids("-q", "ZOE") == ids("--since", "2020-03-01T18:00+02:00") == [fork, game]
    assert (ids("--forks"), ids("--no-forks")) == ([fork], [game])
    assert ids("--tournament", "Cup") == ids("--since", "2999-01-01") == []
    assert cli("list", "--search", "%").err == "No game fits.\n"
    assert "is not a time" in cli("list", "--since", "yesterday", code=1).err
