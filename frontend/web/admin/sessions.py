"""Who is signed in, and how many wrong guesses there have been. Both are on disk, so all workers agree."""

import hmac
import secrets
import sqlite3
from contextlib import AbstractContextManager
from math import ceil
from time import time

from frontend.operations.database import transaction
from frontend.web.settings import SECRET_BYTES
from index_builder.collection import Collection
from index_builder.errors import UsageError
from index_builder.wording import counted

SESSION_SECONDS = 12 * 3600
FREE_GUESSES = 5  # each further one doubles the wait, from a second
LONGEST_WAIT = 60  # seconds
GUESS_SECONDS = 3600  # how long a wrong guess counts

_SCHEMA = """
CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, expires REAL, notice BLOB);
CREATE TABLE IF NOT EXISTS wrong_guesses (time REAL);
"""


class TooManyGuessesError(UsageError):
    def __init__(self, seconds: int) -> None:
        super().__init__(f"There were too many wrong guesses. Try again in {counted(seconds, 'second')}.")
        self.seconds = seconds


class Sessions:
    """A session is a random cookie. It is stored signed with the secret, so a new secret ends it."""

    def __init__(self, collection: Collection, secret: str) -> None:
        self._collection = collection
        self._secret = secret.encode(errors="surrogateescape")

    def start(self, guess: str) -> str | None:
        """A new session's cookie, or None if the guess is wrong. Guesses from everyone count together."""
        is_right = hmac.compare_digest(guess.encode(), self._secret)
        # A secret as long as a generated one cannot be guessed, so others' guesses need not lock its holder out.
        may_skip_wait = is_right and len(self._secret) >= 2 * SECRET_BYTES
        with self._open() as database:
            database.execute("DELETE FROM wrong_guesses WHERE time < ?", [time() - GUESS_SECONDS])
            count, latest = database.execute("SELECT count(*), max(time) FROM wrong_guesses").fetchone()
            if count >= FREE_GUESSES and not may_skip_wait:
                wait = latest + min(2 ** (count - FREE_GUESSES), LONGEST_WAIT) - time()
                if wait > 0:
                    raise TooManyGuessesError(ceil(wait))
            if not is_right:
                database.execute("INSERT INTO wrong_guesses VALUES (?)", [time()])
                return None
            cookie = secrets.token_hex(SECRET_BYTES)
            database.execute("DELETE FROM sessions WHERE expires < ?", [time()])
            database.execute(
                "INSERT INTO sessions VALUES (?, ?, NULL)", (self._id(cookie), time() + SESSION_SECONDS)
            )
            return cookie

    def is_valid(self, cookie: str) -> bool:
        with self._open() as database:
            query = "SELECT 1 FROM sessions WHERE id = ? AND expires > ?"
            return bool(database.execute(query, (self._id(cookie), time())).fetchone())

    def end(self, cookie: str) -> None:
        with self._open() as database:
            database.execute("DELETE FROM sessions WHERE id = ?", [self._id(cookie)])

    def form_token(self, cookie: str) -> str:
        """What each of a session's forms carries, and another site cannot know."""
        return hmac.digest(cookie.encode(), b"form", "sha256").hex()

    def swap_notice(self, cookie: str, notice: bytes | None) -> bytes | None:
        """Leaves a message for the session's next page, and returns the one that was there."""
        with self._open() as database:
            row = database.execute("SELECT notice FROM sessions WHERE id = ?", [self._id(cookie)]).fetchone()
            database.execute("UPDATE sessions SET notice = ? WHERE id = ?", (notice, self._id(cookie)))
        return row[0] if row else None

    def _id(self, cookie: str) -> str:
        return hmac.digest(self._secret, cookie.encode(), "sha256").hex()

    def _open(self) -> AbstractContextManager[sqlite3.Connection]:
        return transaction(self._collection, "sessions", _SCHEMA)
