"""The manual of a made-up web framework, built with MkDocs Material in two versions and two languages."""

import json
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness.measure import run_command
from benchmarks.harness.work import program, scratch

VERSIONS, LANGUAGES = ("1.0", "2.0"), ("en", "de")


class Topic(NamedTuple):
    name: str  # of its page
    title: str
    german_title: str
    task: str  # what a reader would search for
    german_task: str


TOPICS = [
    Topic("cors", "CORS", "CORS", "enable CORS", "CORS aktivieren"),
    Topic("docker", "Docker", "Docker", "install with Docker", "mit Docker installieren"),
    Topic("deployment", "Deployment", "Bereitstellung", "deploy to production", "produktiv bereitstellen"),
    Topic("middleware", "Middleware", "Middleware", "add middleware", "Middleware hinzufügen"),
    Topic("cookies", "Cookies", "Cookies", "set cookies", "Cookies setzen"),
    Topic("uploads", "File uploads", "Dateien hochladen", "upload a file", "eine Datei hochladen"),
    Topic("templates", "Templates", "Vorlagen", "render templates", "Vorlagen rendern"),
    Topic("testing", "Testing", "Tests", "write tests", "Tests schreiben"),
    Topic("logging", "Logging", "Protokollierung", "configure logging", "Protokollierung einrichten"),
    Topic("websockets", "WebSockets", "WebSockets", "open a WebSocket", "einen WebSocket öffnen"),
    Topic("databases", "Databases", "Datenbanken", "connect to a database", "eine Datenbank anbinden"),
    Topic("errors", "Handling errors", "Fehlerbehandlung", "handle errors", "Fehler behandeln"),
]

# Each page also mentions two other pages' tasks, so that a query has rivals.
_PAGES = {
    "en": """# {it.title}
To {it.task}, import `lark.{it.name}` and pass it to the application. This is how version {version} does it.
## Options
```python
app = Lark({it.name}=True, level={level})
```
## Next steps
You may also want to [{one.task}]({one.name}.md), or first to {other.task}.
""",
    "de": """# {it.german_title}
So können Sie {it.german_task}: Übergeben Sie `lark.{it.name}` an die Anwendung. Das gilt für Version {version}.
## Optionen
```python
app = Lark({it.name}=True, level={level})
```
## Nächste Schritte
Danach können Sie [{one.german_task}]({one.name}.md), oder zuerst {other.german_task}.
""",
}


def build(root: Path) -> None:
    """Writes `root/VERSION/LANGUAGE/`, and a home page that links to each."""
    editions = [(version, language) for version in VERSIONS for language in LANGUAGES]
    for version, language in editions:
        with scratch() as folder:
            _write_project(folder, version, language)
            mkdocs = program("mkdocs", "the mkdocs-material package")
            run_command([mkdocs, "build", "--quiet", "--site-dir", root / version / language], folder)
    links = "".join(f'<p><a href="{one}/{other}/">{one} {other}</a>' for one, other in editions)
    (root / "index.html").write_text(f"<title>Lark</title>{links}")


def _write_project(folder: Path, version: str, language: str) -> None:
    (docs := folder / "docs").mkdir()
    welcome = "Lark is a small web framework." if language == "en" else "Lark ist ein kleines Web-Framework."
    (docs / "index.md").write_text(f"# Lark {version}\n{welcome}\n")
    for number, topic in enumerate(TOPICS):
        one, other = TOPICS[number - 1], TOPICS[number - 5]
        text = _PAGES[language].format(it=topic, one=one, other=other, version=version, level=version[0])
        (docs / f"{topic.name}.md").write_text(text, "utf-8")
    settings = {
        "site_name": "Lark",
        "theme": {"name": "material", "language": language, "font": False, "features": ["navigation.footer"]},
        "extra": {"alternate": [{"name": it, "lang": it, "link": f"/{version}/{it}/"} for it in LANGUAGES]},
        "markdown_extensions": ["fenced_code", {"toc": {"permalink": True}}],
    }
    (folder / "mkdocs.yml").write_text(json.dumps(settings))  # JSON is YAML too
