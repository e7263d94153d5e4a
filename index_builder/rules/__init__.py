"""The blacklists: one matcher for URLs and one for words, for the crawler, the builder and the server."""

from index_builder.rules.blacklists import Blacklists
from index_builder.rules.list_files import Rule
from index_builder.rules.normal_form import site_ranges, url_key
from index_builder.rules.url_rules import UrlRules
from index_builder.rules.watcher import BlacklistWatcher
from index_builder.rules.words import WordRules

__all__ = ["BlacklistWatcher", "Blacklists", "Rule", "UrlRules", "WordRules", "site_ranges", "url_key"]
