"""Random pages, and random queries over the whole grammar."""

from index_builder.records import Anchor, Heading, Image, Link, Page

# Commonest first. Inflections, compounds, accents and three scripts, so that every path is taken.
WORDS = """the cat cats dog of run running red fish bird Katze Katzen modèle modele HashMap map hash e-mail mail
os.path.join path max_retries retry C++ C 猫 小猫 книга книги driver’s driver category catalog zebra quartz""".split()  # noqa: SIM905
WORDS += [f"rare{letter}" for letter in "bcdfghjklmnp"]
HOSTS = ["a.test", "news.a.test", "b.test"]


def words(chance, count):
    chosen = chance.choices(WORDS, [1 / rank for rank in range(1, len(WORDS) + 1)], k=count)
    return "".join(word + chance.choice([" "] * 6 + [", ", ". "]) for word in chosen).strip()


def random_pages(chance, count):
    folders, endings = ["", "cat/", "red/"], ["html"] * 4 + ["pdf"]
    urls = [
        f"http://{chance.choice(HOSTS)}/{chance.choice(folders)}p{n}.{chance.choice(endings)}"
        for n in range(count)
    ]
    pages = []
    for number, url in enumerate(urls):
        # The number keeps a line from repeating across the site.
        lines = [
            f"{words(chance, chance.choice([1, 2, 6, 40]))} {number}" for _ in range(chance.randint(1, 5))
        ]
        headings = [
            Heading(line, chance.randint(1, 7), at) for at, line in enumerate(lines) if chance.random() < 0.3
        ]
        targets = {(chance.choice(urls[: chance.choice([5, count])]), words(chance, 2)) for _ in range(3)}
        images = {
            (chance.choice(WORDS[:10]), words(chance, chance.randint(0, 2)))
            for _ in range(chance.randint(0, 3))
        }
        page = Page(
            url=url,
            title=words(chance, chance.randint(0, 3)),
            description=words(chance, chance.choice([0, 0, 5])),
            text="\n".join(lines),
            lang=chance.choice(["en", "en", "en-GB", "de", "ru"]),
            headings=headings,
            anchors=[Anchor(chance.choice(WORDS), heading.line) for heading in headings],
            boilerplate=[(len(lines) - 1, len(lines))] * (chance.random() < 0.3),
            links=[Link(*target) for target in sorted(targets)],
            images=[
                Image(f"http://a.test/img/{name}-{number % 9}.{'png' if len(name) % 2 else 'jpg'}", alt)
                for name, alt in sorted(images)
            ],
        )
        pages.append(page)
    return pages


def random_query(chance, depth=0):
    """A query's text, and its meaning as nested tuples."""
    kind = chance.choice(
        ["word"] * 4 + ["phrase", "prefix", "filter"] + ["and", "and", "or", "not"] * (2 - depth)
    )
    field = chance.choice([""] * 6 + ["intitle:", "inurl:"])
    if kind == "word":
        word = chance.choice([word for word in WORDS if word not in ("the", "of")])
        return field + chance.choice([word, word.upper()]), ("words", word, False, field)
    if kind == "phrase":
        text = words(chance, chance.randint(1, 3))
        return f'{field}"{text}"', ("words", text, True, field)
    if kind == "prefix":
        prefix = chance.choice(["ca", "cat", "runn", "r", "ma", "os.p", "кни", "rare", "mode"])
        return f"{field}{prefix}*", ("prefix", prefix, field)
    if kind == "filter":
        text = chance.choice(
            [
                "site:a.test",
                "site:news.a.test",
                "site:b.test/cat",
                "filetype:pdf",
                "filetype:png",
                "lang:en",
                "lang:de",
            ]
        )
        return text, ("filter", *text.split(":"))
    if kind == "not":
        text, meaning = random_query(chance, depth + 1)
        return f"{chance.choice(['-', 'NOT '])}({text})", ("not", meaning)
    texts, meanings = zip(
        *(random_query(chance, depth + 1) for _ in range(chance.randint(2, 3))), strict=True
    )
    joiner = " OR " if kind == "or" else chance.choice([" ", " AND "])
    return f"({joiner.join(texts)})", (kind, *meanings)
