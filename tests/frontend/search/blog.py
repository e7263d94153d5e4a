"""A small blog as HTML, with a choice of the ways in which themes lay out a listing."""

from scrapy_project.extraction import extract

HOST = "https://a.test"
POSTS = {
    "netball": (
        "Netball champions",
        "The captain, playing with a sprained wrist, scored eleven goals in the final.",
    ),
    "paris": ("Paris trip", "The coach to France leaves on Monday, and every pupil needs a passport."),
    "concert": ("Winter concert", "The choir and the orchestra perform carols at the cathedral on Friday."),
    "robots": ("Robotics final", "Our machine sorted forty bricks in two minutes at the regional heat."),
}
PAGES = {
    "uniform": ("Uniform", "Pupils wear a navy blazer."),
    "canteen": ("Canteen", "Hot meals are served at noon."),
    "staff": ("Staff", "Ask the librarian about the uniform."),
}
TEASERS = {
    "a linked heading": '<article>{picture}<h2><a href="{url}">{title}</a></h2><p>{cut} […]</p></article>',
    "the whole post": '<article><h2><a href="{url}">{title}</a></h2><p>{text}</p>{picture}</article>',
    "read more": '<div><h2>{title}</h2>{picture}<p>{cut}…</p><p><a href="{url}">Read more</a></p></div>',
    "read more, uncut": '<div><h3>{title}</h3><p>{text}</p><p><a href="{url}">Read more</a></p></div>',
    "read more in the line": '<div><h2>{title}</h2><p>{cut}… <a href="{url}">More</a></p></div>',
    "a card that is a link": '<a href="{url}">{picture}<h3>{title}</h3><p>{cut}…</p></a>',
    "no headings": '<div>{picture}<div><a href="{url}">{title}</a></div><div>{cut}...</div></div>',
    "a date between": '<div><h2><a href="{url}">{title}</a></h2><footer>4 May</footer><p>{text}</p></div>',
    "one line each": '<li><a href="{url}">{title}</a> – {cut}…</li>',
    "a definition list": '<dl><dt><a href="{url}">{title}</a></dt><dd>{text}</dd></dl>',
}


def page(path, title, body):
    menu = "".join(f'<li><a href="/{name}/">{label}</a>' for name, (label, _) in (PAGES | POSTS).items())
    html = f"""<title>{title} | Hillside</title><nav><ul>{menu}<li><a href="/news/">News</a></ul></nav>
        <main><h1>{title}</h1>{body}</main><div>Registered charity 1234</div>"""
    return extract(HOST + path, html.encode(), "text/html; charset=utf-8").page


def blog(teaser=TEASERS["a linked heading"]):
    def teasers(names):
        return "".join(
            teaser.format(
                url=f"/{name}/",
                title=title,
                text=text,
                cut=text.rsplit(" ", 3)[0],
                picture=f'<img src="/{name}-small.jpg" alt="{title}">',
            )
            for name, (title, text) in POSTS.items()
            if name in names
        )

    def post(name, title, text):
        picture = f'<a href="/{name}/photo/"><img src="/{name}-large.jpg" alt="{title}"></a>'
        return page(f"/{name}/", title, f"<p>{text}</p>{picture}")

    # One link over an uncut paragraph cannot be told from a page's own text.
    in_may = ["netball", "paris"] if teaser.startswith("<dl>") else ["netball"]
    photo = '<a href="/netball.jpg"><img src="/netball-medium.jpg" alt="Netball team"></a>'
    return [
        page("/", "Welcome", "<p>A school on a hill."),
        *(page(f"/{name}/", title, f"<p>{text}") for name, (title, text) in PAGES.items()),
        *(post(name, *fields) for name, fields in POSTS.items()),
        page("/netball/photo/", "Netball team", photo),
        page("/news/", "News", teasers(POSTS) + "<h2>Tell us</h2><p>Send your stories to the office."),
        page("/may/", "Archive for May", teasers(in_may)),
    ]


def paths(engine, query, **options):
    results = engine.search(query, **{"limit": 100, "match": "all", **options}).results
    return [hit.url.removeprefix(HOST) for hit in results]
