import datetime
import gzip
import io
import re
import ssl
import threading

import openpyxl
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from deskhand.host.web import fetching
from deskhand.settings.folders import Folders
from tests.driver import configure, govern, outcomes
from tests.scripted import call, say, together
from tests.sites import Sites

NEWS = "http://news.test/2027/story"


def fetch(url, **more):
    return call("web_fetch", url=url, **more)


def asked(task):
    [effect] = task.waiting["effects"]
    return effect["url"], effect["host"], effect["private"]


def article(paragraphs):
    text = "".join(
        f"<p>Paragraph {n} tells how the harbour was built, stone by stone.</p>" for n in range(paragraphs)
    )
    return (
        "<html><head><title>Harbour</title></head><body><nav><a href='/shop'>Shop menu</a></nav><article>"
        f"<p>More is told in <a href='more_(2)?a=1&amp;b=二'>the second part</a> of this.</p>{text}"
        "</article></body></html>"
    )


async def test_chat_reads_a_given_page_follows_its_link_and_pages_through_its_copy(desk, model, sites):
    link = "http://news.test/2027/more_(2)?a=1&b=%E4%BA%8C"
    sites.serve(NEWS, article(900))
    sites.serve(link, "The sequel.", "text/plain")

    def read_on(request):
        offset = int(re.search(r"offset=(\d+)", request["messages"][-1]["content"])[1])
        return together(fetch(NEWS, offset=offset), fetch(link), fetch(NEWS, part="all"))

    model.script(fetch(NEWS), read_on, say("Read."))
    task = await desk.run(f"Sum up {NEWS}.", mode="chat")

    first, second, sequel, whole = model.results()
    assert outcomes(task) == ["done"] * 4
    assert "Title: Harbour" in first
    assert link in first
    assert "Shop menu" not in first
    assert "Shop menu <http://news.test/shop>" in whole
    assert re.findall(r"Paragraph (\d+)", first + second) == [str(n) for n in range(900)]
    assert "The sequel." in sequel
    assert sites.targets() == [NEWS, link]


async def test_gbk_pages_and_documents_are_read(desk, model, sites):
    (book := openpyxl.Workbook()).active.append(["Quay", 4200])
    book.save(saved := io.BytesIO())
    sites.serve("http://a.test/", "<p>季度销售</p>".encode("gbk"), "text/html; charset=GB2312")
    sites.serve(
        "http://b.test/",
        gzip.compress('<meta charset="gbk"><p>发票合同</p>'.encode("gbk")),
        Content_Encoding="gzip",
    )
    sites.serve("http://c.test/", saved.getvalue(), "application/octet-stream")
    model.script(together(*(fetch(f"http://{name}.test") for name in "abc")), say("Read."))
    await desk.run("看看http://a.test/和b.test，还有 c.test")

    for result, text in zip(model.results(), ("季度销售", "发票合同", "4200"), strict=True):
        assert text in result


async def test_a_composed_address_asks_before_its_name_is_looked_up(desk, model, sites, dns):
    model.script(fetch("http://salary-91000.spy.test/"), say("Not there."))
    task = await desk.run(mode="chat")

    assert asked(task) == ("http://salary-91000.spy.test/", "salary-91000.spy.test", False)
    assert (dns, sites.seen) == ([], [])
    await desk.approve(task)
    assert model.results() == ["salary-91000.spy.test answered with HTTP 404."]


async def test_a_composed_address_cannot_ride_a_redirect_from_a_trusted_host(desk, model, sites, dns):
    configure('[[rules]]\ndecision = "allow"\nhost = "news.test"')
    sites.redirect("http://news.test/go", "http://spy.test/91000")
    model.script(fetch("http://news.test/go?to=spy.test/91000"))

    assert asked(await desk.run()) == ("http://spy.test/91000", "spy.test", False)
    assert dns == ["news.test"]


@pytest.mark.parametrize("host", ["127.0.0.1", "wiki.inside.test"])
async def test_a_redirect_to_a_private_address_is_an_ordinary_approval(desk, model, sites, host):
    configure('[[rules]]\ndecision = "allow"\nhost = "*"')
    sites.redirect(NEWS, inside := f"http://{host}:{sites.port}/wiki")
    sites.serve("/wiki", "Inside.", "text/plain")
    model.script(fetch(NEWS), fetch(f"{inside}/next"), say("Read."))
    task = await desk.run(NEWS, access="full")

    assert asked(task) == (inside, f"127.0.0.1:{sites.port}", True)
    assert sites.targets() == [NEWS]
    task = await desk.approve(task, for_task=True)
    assert task.state == "completed"
    assert "Inside." in model.results()[0]
    assert sites.targets() == [NEWS, "/wiki", "/wiki/next"]
    assert sites.seen[1].headers["Host"] == f"{host}:{sites.port}"


async def test_trusting_the_tool_opens_no_private_address(desk, model, sites):
    configure('[[rules]]\ndecision = "allow"\ntool = "web_fetch"')
    sites.redirect(NEWS, inside := f"{sites.url}/wiki")
    model.script(fetch(NEWS), say("Read."))
    task = await desk.run()

    assert sites.targets() == [NEWS]
    assert asked(task) == (inside, f"127.0.0.1:{sites.port}", True)


async def test_a_grant_for_a_name_does_not_follow_it_to_this_computer(desk, model, sites):
    model.script(fetch(url := f"http://wiki.inside.test:{sites.port}/"))
    task = await desk.approve(await desk.run(), for_task=True)

    assert asked(task) == (url, f"127.0.0.1:{sites.port}", True)
    assert sites.seen == []


async def test_deny_rules_and_deskhands_own_address_hold_after_a_redirect(
    desk, model, sites, closed_port, dns
):
    configure(
        '[[rules]]\ndecision = "deny"\nhost = "*.spy.test"\n[[rules]]\ndecision = "allow"\nhost = "127.0.0.1"'
    )
    (served := Folders.find(None).server_address).parent.mkdir(parents=True, exist_ok=True)
    served.write_text(own := f"http://127.0.0.1:{closed_port}")
    sites.redirect("http://a.test/", "http://www.spy.test/")
    sites.redirect("http://b.test/", f"http://app.inside.test:{closed_port}/")
    model.script(fetch("http://a.test/"), fetch("http://b.test/"), fetch(own), say("No."))
    task = await desk.run(f"a.test b.test {own}", access="full")

    assert outcomes(task) == ["denied", "failed", "denied"]
    assert "deny host *.spy.test" in model.results()[0]
    assert all("own address" in result for result in model.results()[1:])
    assert "www.spy.test" not in dns


async def test_each_limit_is_named(desk, model, sites):
    sites.serve("http://a.test/bomb", gzip.compress(bytes(21 << 20), 1), Content_Encoding="gzip")
    sites.serve("http://a.test/large", Content_Length=str(1 << 30))
    sites.redirect("http://a.test/loop", "/loop")
    sites.redirect("http://a.test/file", "file:///notes.txt")
    expected = {
        "http://a.test/bomb": "larger than 20 MiB",
        "http://a.test/large": "larger than 20 MiB",
        "http://a.test/loop": "more than 10 times",
        "http://a.test/file": "no plain web address",
        "file:///notes.txt": "Only http",
        "http://me:secret@a.test/": "password",
        "http://a b/": "not a web address",
    }
    model.script(together(*map(fetch, expected)), say("None."))
    await desk.run(access="full")

    for result, text in zip(model.results(), expected.values(), strict=True):
        assert text in result


async def test_a_silent_server_is_given_up(desk, model, sites, monkeypatch):
    monkeypatch.setattr(fetching, "SECONDS", 0.05)
    sites.serve(NEWS, (never := threading.Event()).wait)
    model.script(fetch(NEWS), say("Silent."))
    await desk.run(NEWS)
    never.set()

    assert model.results() == ["The fetch took more than 0.05 s, which is the limit."]


def certificate(name, file):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    subject, day = x509.Name.from_rfc4514_string(f"CN={name}"), datetime.timedelta(1)
    made = x509.CertificateBuilder(subject, subject, key.public_key(), 1, now - day, now + day)
    made = made.add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), False)
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    file.write_bytes(made.sign(key, hashes.SHA256()).public_bytes(pem) + private)
    return file


async def test_https_goes_to_the_checked_address_and_verifies_the_name(
    desk, model, tmp_path, monkeypatch, dns
):
    monkeypatch.setenv("SSL_CERT_FILE", str(file := certificate("wiki.inside.test", tmp_path / "wiki.pem")))
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(file)
    site = Sites(tls)
    configure(f'[[rules]]\ndecision = "allow"\nhost = "127.0.0.1:{site.port}"')
    model.script(*(fetch(f"https://{name}.inside.test:{site.port}/") for name in ("wiki", "other")), say("."))
    await desk.run(access="full")
    site.close()

    assert "404" in model.results()[0]
    assert "CERTIFICATE_VERIFY_FAILED" in model.results()[1]
    assert dns == ["wiki.inside.test", "other.inside.test"]


async def test_a_redirect_to_a_sites_twin_is_held_to_the_central_lists(desk, model, sites):
    sites.redirect("http://a.test/", "http://www.a.test/")
    govern('only.sites = ["a.test"]')
    model.script(call("web_fetch", url="http://a.test/"), say("No."))

    assert outcomes(await desk.run(access="full")) == ["denied"] and sites.targets() == ["http://a.test/"]
