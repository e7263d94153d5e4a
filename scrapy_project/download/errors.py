"""The ways a request ends without a response."""

from scrapy.exceptions import IgnoreRequest

from index_builder.collection.journal import Outcome


class NotFetchedError(IgnoreRequest):
    def __init__(self, outcome: Outcome, detail: str, status: int = 0, transient: bool = False) -> None:
        super().__init__(detail)
        self.outcome = outcome
        self.detail = detail
        self.status = status
        self.transient = transient


class NoAnswerError(NotFetchedError):
    """The connection failed, broke or timed out."""

    def __init__(self, detail: str, worth_retrying: bool = True, connected: bool = True) -> None:
        super().__init__(Outcome.FAILED, detail, transient=True)
        self.worth_retrying = worth_retrying
        self.connected = connected
