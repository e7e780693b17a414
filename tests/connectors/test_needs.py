from deskhand.host.connectors import needs


def test_a_downloader_may_reach_the_users_index_or_else_pips_own(monkeypatch):
    for name in needs._INDEXES:
        monkeypatch.delenv(name, raising=False)
    variables, hosts = needs._registry("uvx")
    assert (variables, len(set(hosts))) == ({}, 2)

    monkeypatch.setenv("PIP_INDEX_URL", "https://ann:secret@mirror.example/simple")
    variables, hosts = needs._registry("uvx")
    assert (variables["PIP_INDEX_URL"], hosts) == ("https://mirror.example/simple", ["mirror.example"])
