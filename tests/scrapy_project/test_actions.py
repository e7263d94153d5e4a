"""A crawl only reads: it follows no link that would change the site."""

from pathlib import Path

import pytest

from index_builder.collection.journal import Outcome, encode_visit, read_visits
from scrapy_project.frontier.actions import action_of, button_action, signs_out
from tests.commands import orbweb
from tests.scrapy_project.crawling import crawl
from tests.site import page, redirect

ALWAYS_REFUSED = """
/intranet/wp-admin/ /wp-admin/edit.php?post_type=page /?p=7&_wpnonce=9c1e4f2a77 /shop/?add-to-cart=7
/cart/?remove_item=4f2a /node/7/delete /node/7/edit /comment/7/approve?token=Zm9v /flag/unflag/bookmark/7
/index.php?q=node/7/delete /?q=admin/people /course/mod.php?sesskey=Ab3&hide=4 /mod/forum/post.php?delete=12
/admin/purgecaches.php /course/delete.php?id=2 /doku.php?id=start&do=edit /doku.php?id=start&do=admin
/doku.php?id=a&do=revert&sectok=9c1e /start?do=subscribe /administrator/index.php
/index.php?option=com_content&task=articles.trash /index.php?0123456789abcdef0123456789abcdef=1
/index.php?title=Hours&action=purge /index.php?title=Hours&action=rollback&from=A&token=9c1e%2B%5C
/w/Hours?action=unwatch /posts/7/destroy /posts/7-sports-day/delete/ /posts/7?_method=delete /issues/7/mark_done
/posts/delete/7 /newsletter/unsubscribe?email=a /unsubscribe/4f2a9c1e4f2a9c1e4f2a /deleteUser.do?id=7
/index.php?r=post/delete&id=7 /index.php?action=deletecomment&id=7 /a?csrfmiddlewaretoken=x /a?atl_token=x
/a?__RequestVerificationToken=x /help/tickets/7/delete /wiki/index.php?title=A&action=delete /remove.php?file=a.pdf
/files/7/delete/a.pdf?action=delete
"""
REFUSED_WHEN_SIGNED_IN = "/admin /admin/content /administrator/ /posts/sports-day/delete /account/deactivate"
ALWAYS_READ = """
/author/admin/page/2/
/administration/ /administration/staff.php /help/deleting-a-post /help/delete /help/delete-your-account/
/docs/admin/users/ /docs/15/sql-delete.html /docs/v2/delete.html /reference/commands/remove/ /wiki/Help:Deleting
/wiki/Delete /admin/policy.pdf /index.php?title=Help:Deleting_pages /index.php?title=Delete
/doku.php?id=wiki:delete /?s=delete /?q=delete /?page_id=7 /2026/03/05/delete/ /2026/03/close-of-term/
/news/7/open-day /news/7/like-a-rolling-stone /install/ /events/7/ /edit-lock-notes
/index.php?title=Hours&action=history /index.php?option=com_content&view=article&id=7 /doku.php?id=start&do=index
/files/a.pdf?alt=media&token=9c1e /list?pageToken=9c1e /viewtopic.php?t=7 /blog?action=archive /?deleted=1
/category/spam-filters/ /mod/page/view.php?id=7 /pluginfile.php/7/mod_resource/content/1/a.pdf?forcedownload=1
/news?mode=list /announcements?annonce=7
"""


@pytest.mark.parametrize("signed_in", [False, True])
def test_which_addresses_act(signed_in):
    def refused(paths):
        return {path for path in paths.split() if action_of(f"http://a.test{path}", signed_in)}

    assert set(ALWAYS_REFUSED.split()) - refused(ALWAYS_REFUSED) == set()
    assert refused(REFUSED_WHEN_SIGNED_IN) == (set(REFUSED_WHEN_SIGNED_IN.split()) if signed_in else set())
    assert refused(ALWAYS_READ) == set()


def test_a_label_counts_only_on_a_link_that_names_something_to_act_on():
    assert button_action("http://a.test/item.php?id=7&x=1", "[Delete]")
    assert button_action("http://a.test/i/7/x", "Move to Trash")
    assert not button_action("http://a.test/?p=7", "Delete your account")
    assert not button_action("http://a.test/index.php?title=Delete", "Delete")
    assert not button_action("http://a.test/help/7", "Delete")
    assert signs_out("http://a.test/index.php?title=Special:UserLogout")


def test_a_signed_in_crawl_changes_nothing_and_says_why(serve, monkeypatch):
    buttons = (
        '<a href="/posts/7">Sports day</a> <a href="/posts/7" data-method="delete">x</a>'
        '<a href="/posts/8" data-turbo-method="delete">x</a> <a href="/do.php?i=9">Delete</a>'
    )
    links = [
        "/wp-admin/post.php?post=7&action=trash&_wpnonce=9c1e",
        "/go",
        "/administration/",
        "/help/delete",
    ]
    site = serve(
        {
            "/": page("Home", *links) + buttons,
            "/go": redirect("/node/7/delete"),
            "*": lambda request: page(request.path, "/do.php?i=9"),
        }
    )
    monkeypatch.setenv("ORBWEB_CREDENTIALS", f"{site.host} cookie a=b")
    crawl(site.url)
    crawl()  # the links now come from the stored records
    assert set(site.paths) == {"/", "/go", "/administration/", "/help/delete", "/posts/7"}
    assert "anti-forgery token" in orbweb(f"why '{site.origin}{links[0]}'")
    assert "its markup says" in orbweb(f"why {site.url}posts/8")
    assert "asks the site to delete" in orbweb(f"why {site.url}go")


def test_a_seed_and_a_local_folder_are_read_whatever_they_are_called(serve):
    assert crawl(serve({"*": page("Steps")}).url + "steps/7/delete").stored == ["/steps/7/delete"]
    Path("site/2/delete").mkdir(parents=True)
    Path("site/2/delete/index.html").write_text(page("Deleting"))
    assert crawl("site", public_url="https://a.test/").stored == ["/2/delete/"]


def test_a_link_that_an_older_version_put_into_the_pool_is_not_followed_on_resuming(serve):
    site = serve({"*": page("Home")})
    generation = crawl(site.url, output="first").generation
    [home] = read_visits(generation)
    home.queued = [site.url + "node/7/delete"]
    generation.rename(Path("draft"))
    Path("output").mkdir()
    Path("draft/journal").write_bytes(encode_visit(home))
    Path("draft").rename("output/draft")
    assert crawl().outcomes == {"/": Outcome.STORED, "/node/7/delete": Outcome.ACTION}
    assert site.paths == ["/"]
