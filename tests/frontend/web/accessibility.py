from axe_playwright_python.sync_playwright import Axe


def violations(tab):
    """What axe-core finds under all its default rules, best practices included."""
    found = Axe().run(tab).response["violations"]
    return [(rule["id"], node["html"], node["failureSummary"]) for rule in found for node in rule["nodes"]]
