import gzip
import sys
from datetime import timedelta
from itertools import count

import pytest
from django.utils import timezone

from core.isolation import queue_transaction
from core.jobs.runner import run_next
from core.models import Job
from knowledge.sources import jobs, polite, website
from tests.knowledge.files import pdf
from tests.mock_site import Reply, redirect

pytestmark = pytest.mark.usefixtures("pauses")

ALL = {"help/": 1, "help/returns": 1, "help/care": 1, "help/care/kettle": 1}


def page(text, *links):
    menu = "".join(f'<a href="{link}">Go</a>' for link in links)
    return f"<title>{text[:12]}</title><nav>{menu}</nav><main><p>{text}</p></main>"


def sitemap(site, *paths, tag="url", changed=""):
    entries = (f"<{tag}><loc>{site.url}{path}</loc>{changed}</{tag}>" for path in paths)
    root = "urlset" if tag == "url" else "sitemapindex"
    xml = f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{"".join(entries)}</{root}>'
    return Reply(200, xml.encode(), {"Content-Type": "application/xml"})


def next_scheduled_sync(source):
    with queue_transaction():
        assert Job.objects.filter(status="queued").update(run_after=timezone.now()) == 1
    source.run_jobs()


@pytest.fixture
def crawled(site, add_source):
    site.pages = {
        "/help/": page("Welcome", "returns#top", "care?utm_source=menu", "/blog", "logo.png"),
        "/help/returns": page("Returns within 30 days", "/help/", "mailto:a@b.example"),
        "/help/care": page("Looking after things", "care/kettle", "http://[broken"),
        "/help/care/kettle": page("Descale with vinegar"),
        "/blog": page("Outside the start page"),
    }
    source = add_source("website", f"{site.url}help/")
    source.sync()
    return source


def test_a_crawl_stays_under_its_start_page_and_links_each_document(crawled, site, library):
    assert crawled.live() == ALL
    assert site.statuses().keys() == {f"/{key}" for key in ALL}
    [hit] = library.search("descale", limit=1)
    assert library.get(hit["url"])["source_url"] == f"{site.url}help/care/kettle"


def test_a_second_sync_asks_only_what_has_changed(crawled, site):
    site.pages["/help/returns"] = page("Returns within 14 days")
    site.statuses()
    assert crawled.sync()["pages"]["unchanged"] == 3
    statuses = site.statuses()
    assert (statuses["/help/care"], statuses["/help/care/kettle"]) == (304, 304)
    assert crawled.live() == ALL | {"help/returns": 2}


def test_a_change_that_no_visitor_sees_makes_no_version(crawled, site):
    tokens, before = count(), site.pages["/help/returns"]
    site.pages["/help/returns"] = lambda visit: f"{before}<script>csrf={next(tokens)}</script>"
    crawled.sync()
    assert crawled.live() == ALL


@pytest.mark.parametrize(
    "gone", [404, 410, redirect("/blog"), "<meta name=ROBOTS content=noindex><p>Old"]
)
def test_what_is_gone_is_withdrawn_and_can_come_back(crawled, site, gone):
    before, site.pages["/help/returns"] = site.pages["/help/returns"], gone
    assert crawled.sync()["state"] == "done"
    assert crawled.results()["help/returns"] == "removed"
    assert "help/returns" not in crawled.live()
    site.pages["/help/returns"] = before
    crawled.sync()
    assert crawled.live() == ALL | {"help/returns": 2}


@pytest.mark.parametrize("path", ["/help/", "/help/care", "/robots.txt"])
@pytest.mark.parametrize("fault", [500, 429, Reply(503, headers={"Retry-After": 60})])
def test_an_outage_withdraws_nothing(crawled, site, path, fault):
    site.pages |= {path: fault, "/help/returns": 404}
    run = crawled.sync()
    assert run["state"] in ("failed", "incomplete")
    assert "othing was withdrawn" in run["message"]
    assert crawled.live() == ALL


@pytest.mark.parametrize(
    "answer", [Reply(), 403, 404, page("Back soon"), redirect("/blog", 302)], ids=str
)
def test_a_site_that_answers_everything_alike_loses_nothing(crawled, site, answer):
    site.pages, site.fallback = {"/robots.txt": 404, "/blog": page("Sign in")}, answer
    assert crawled.sync()["state"] == "failed"
    assert crawled.live() == ALL


def test_a_rate_limit_is_waited_out(site, add_source, pauses):
    answers = iter([Reply(429, headers={"Retry-After": 7})])
    site.pages["/"] = lambda visit: next(answers, page("Welcome"))
    assert add_source("website", site.url).sync()["state"] == "done"
    assert max(pauses) == pytest.approx(7, abs=1)


def test_robots_txt_is_obeyed(site, add_source, pauses):
    rules = b"User-agent: *\nDisallow: /\n\nUser-agent: kithbase\nDisallow: /staff\nCrawl-delay: 30"
    site.pages = {"/robots.txt": Reply(200, rules), "/": page("Hi", "/staff/pay", "/a"), "/a": "A"}
    source = add_source("website", site.url)
    source.sync()
    assert source.results() == {"index": "new", "a": "new", "staff/pay": "skipped"}
    assert site.statuses().keys() == {"/", "/a"}
    assert pauses == pytest.approx([30, 30], abs=10)


def test_a_host_that_is_not_the_operators_gets_a_pause(site, add_source, pauses, monkeypatch):
    monkeypatch.setattr(polite, "is_listed", lambda *args: False)
    monkeypatch.setattr(polite, "PAUSE", 12)
    site.pages = {"/": page("Hi", "/a"), "/a": "A"}
    add_source("website", site.url).sync()
    assert pauses == pytest.approx([12, 12], abs=6)


def test_one_page_under_several_addresses_is_one_document(site, add_source):
    home = page("Hi", "/index.html", "/?from=menu", "/old", "/faq")
    faq = {"/old": redirect("/faq/"), "/faq": redirect("/faq/"), "/faq/": "Answers"}
    site.pages = {"/": home, "/index.html": home} | faq
    source = add_source("website", site.url)
    for _ in range(2):
        source.sync()
        assert source.live() == {"index": 1, "faq/": 1}


def test_linked_files_are_read_and_a_bad_one_fails_alone(site, add_source, library):
    site.pages = {
        "/": page("Hi", "a.pdf", "b.pdf", "ru"),
        "/a.pdf": Reply(200, pdf(["Boil it twice"]), {"Content-Type": "application/pdf"}),
        "/b.pdf": Reply(200, b"broken", {"Content-Type": "application/octet-stream"}),
        "/ru": Reply(200, "Да".encode("koi8-r"), {"Content-Type": "text/html; charset=koi8-r"}),
    }
    source = add_source("website", site.url)
    assert source.sync()["pages"]["failed"] == 1
    [failed] = library.get(f"{source.path}/pages?result=failed")["results"]
    assert (failed["external_id"], failed["message"][:19]) == ("help/b.pdf", "The file is corrupt")
    assert {"Boil it twice", "Да"} <= set(library.texts("anything"))


def test_a_sitemap_index_lists_the_pages(site, add_source):
    packed = gzip.compress(sitemap(site, "b", "news/c").body)
    site.pages = {
        "/sitemap.xml": sitemap(site, "one.xml", "two.xml.gz", "sitemap.xml", tag="sitemap"),
        "/one.xml": sitemap(site, "a"),
        "/two.xml.gz": Reply(200, packed),
    }
    site.fallback = lambda visit: page(visit.path, "/unlisted")
    source = add_source("website", f"{site.url}sitemap.xml", exclude=["news/"])
    source.sync()
    assert source.live() == {"a": 1, "b": 1}
    for broken in (500, 404, Reply(), sitemap(site), Reply(200, b"<urlset><url>"), page("Oops")):
        site.pages["/two.xml.gz"] = broken
        assert source.sync()["state"] != "done"
        assert source.live() == {"a": 1, "b": 1}
    site.pages["/sitemap.xml"] = sitemap(site, "a")
    source.sync()
    assert source.live() == {"a": 1}


def test_a_scheduled_sync_trusts_the_sitemaps_dates_and_a_requested_one_does_not(site, add_source):
    dated = sitemap(site, "a", changed="<lastmod>2024-01-01</lastmod>")
    site.pages = {"/sitemap.xml": dated, "/a": page("Old")}
    source = add_source("website", f"{site.url}sitemap.xml")
    source.run_jobs()
    site.pages["/a"] = page("New")
    site.statuses()
    next_scheduled_sync(source)
    assert site.statuses().keys() == {"/sitemap.xml"}
    source.sync()
    assert source.live() == {"a": 2}


def test_a_sync_goes_on_in_further_jobs_and_fetches_no_page_twice(site, add_source, monkeypatch):
    monkeypatch.setattr(jobs, "TURN_SECONDS", 0)
    site.pages = {f"/{n or ''}": page(f"Step {n}", f"/{n + 1}") for n in range(4)}
    source = add_source("website", site.url)
    assert source.sync()["pages"]["new"] == 4
    fetched = [visit.path for visit in site.visits if visit.path != "/robots.txt"]
    assert fetched == ["/", "/1", "/2", "/3", "/4"]
    with queue_transaction():
        assert set(Job.objects.values_list("queue", flat=True)) == {"bulk"}
        assert Job.objects.filter(kind="knowledge.sync", status="done").count() > 4


def test_a_sync_resumes_after_its_worker_dies(site, add_source, monkeypatch):
    site.pages = {"/": page("Hi", "/a", "/b"), "/a": page("A"), "/b": page("B")}
    source, visit = add_source("website", site.url), website.visit
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(website, "visit", lambda *a: sys.exit() if a[2].endswith("b") else visit(*a))
        run_next()
    with queue_transaction():
        Job.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=1))
    site.statuses()
    source.run_jobs()
    assert site.statuses() == {"/b": 200}
    assert source.live() == {"index": 1, "a": 1, "b": 1}


def test_an_endless_site_stops_at_the_page_limit(site, add_source, monkeypatch):
    monkeypatch.setattr(website, "MAX_PAGES", 3)
    site.fallback = lambda visit: page(visit.path, f"{visit.path}x")
    run = add_source("website", site.url).sync()
    assert (run["state"], run["pages"]["new"]) == ("incomplete", 3)
    assert "more than 3 pages" in run["message"]


def test_an_editors_withdrawal_and_move_outlast_a_sync(crawled, site, library):
    returns, kettle = (library.search(word)[0]["document_id"] for word in ("returns", "descale"))
    library.post(f"/documents/{returns}/withdraw")
    library.call("patch", f"/documents/{kettle}", collection="staff")
    site.pages["/help/care/kettle"] = page("Descale with lemon")
    crawled.sync()
    assert "help/returns" not in crawled.live()
    moved = library.get(f"/documents/{kettle}")
    assert (moved["collection"], moved["version"]) == ("staff", 2)


def test_a_broken_link_that_never_was_a_document_is_not_counted_as_removed(site, add_source):
    site.pages = {"/": page("Welcome", "typo")}
    source = add_source("website", site.url)
    assert source.sync()["pages"]["removed"] == 0
    assert source.results()["typo"] == "skipped"
