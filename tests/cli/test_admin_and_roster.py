import io
import zipfile

from accessctl.site.staff import admins, tokens


def test_a_password_is_reset_and_its_sessions_end(cli, site, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("short\nthe first password\nthe second password\n"))
    assert "10 to" in cli("admin", "add", "Owner").err
    assert cli("admin", "add", "Owner").code == 0
    session = admins.sign_in(site, "owner", "the first password", "here")
    assert admins.signed_in(site, session)
    assert cli("admin", "reset-password", "OWNER").code == 0
    assert not admins.signed_in(site, session)
    assert admins.sign_in(site, "owner", "the second password", "here")
    assert [row["role"] for row in cli("admin", "list", "--json").rows] == ["admin"]


def test_a_token_is_shown_once_and_revoked_by_name(cli, site):
    secret = cli("admin", "token", "add", "Metrics").out.strip()
    assert tokens.holder_of(site, secret).role == "viewer"
    assert secret not in cli("admin", "token", "list", "--json").out
    assert cli("admin", "token", "revoke", "metrics").code == 0
    assert not tokens.holder_of(site, secret)
    assert tokens.holder_of(site, tokens.pair(site, cli("admin", "pair-kiosk", "Tablet").out)).door == "front"


def test_import_then_export(cli, tmp_path):
    (roster := tmp_path / "roster.csv").write_text("Name;Until\nA B;31.12.2099\n")
    assert cli("people", "import", roster, "--preview", "--json").rows[0]["action"] == "add"
    assert cli("people", "list", "--json").rows == []
    assert "1 new" in cli("people", "import", roster).err
    assert cli("people", "export", "a b", tmp_path / "own.zip").code == 0
    assert "2099-12-31" in zipfile.Path(tmp_path / "own.zip", "person.json").read_text()
    assert "left alone" in cli("people", "export", "a b", roster).err
