from contextlib import contextmanager

from tests.frontend.web.serving import attributes, client_for, parse

PASSWORD = "open sesame"


@contextmanager
def signed_in(server):
    """A client with a session of its own. Its `act` posts a form, and gives the page that follows."""
    with client_for(server.base_url) as admin:

        def act(action, **fields):
            answer = admin.post(
                f"/admin/{action}", data=fields | {"token": admin.token}, follow_redirects=True
            )
            return parse(answer.raise_for_status())

        home = admin.post("/admin/sign-in", data={"key": PASSWORD}, follow_redirects=True)
        admin.token, admin.act = attributes(parse(home), "[name=token]", "value")[0], act
        yield admin
