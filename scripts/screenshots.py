"""Screenshots of every view of the dashboard, light and dark, wide and narrow, and the review as a PDF.

.venv/bin/python scripts/screenshots.py FOLDER [OPTIONS OF dashboard]     without options, of the demo
.venv/bin/python scripts/screenshots.py --readme                          renews docs/images/dashboard.png
"""

import sys
from itertools import product
from pathlib import Path

PROJECT = Path(__file__).parent.parent
sys.path.insert(0, str(PROJECT))

from benchmarks.browser import chromium, dashboard, settle, visit  # noqa: E402

DEMO = ("--demo", "--as-of", "2026-06-17T09:30")
SIZES = {"wide": {"width": 1280, "height": 860}, "narrow": {"width": 390, "height": 844}}
# Name -> the route, and what to click there. A shot is skipped where the data has nothing to click.
SHOTS = {
    "overview": ("overview", None),
    "expertise": ("expertise", None),
    "areas": ("expertise?kind=area", None),
    "evidence": ("expertise", "button.claim"),
    "review": ("review", None),
    "week": ("review?week=last", None),
    "notes": ("notes", None),
    "note": ("graph", ".canvas circle:visible"),
    "search": ("notes?q=retry+timeout", None),
    "graph": ("graph", None),
    "proposals": ("proposals", None),
}


def every_view(folder, options):
    folder.mkdir(parents=True, exist_ok=True)
    with dashboard(*options) as address, chromium() as browser:
        for size, theme in product(SIZES, ("light", "dark")):
            page = browser.new_page(viewport=SIZES[size], color_scheme=theme, reduced_motion="reduce")
            page.goto(address)
            for name, (route, target) in SHOTS.items():
                visit(page, route)
                if target and not page.locator(target).count():
                    continue
                if target:
                    page.locator(target).first.click()
                    page.wait_for_selector("#evidence h2, .reader")
                page.mouse.move(0, 0)
                page.screenshot(path=folder / f"{name}-{size}-{theme}.png", full_page=name != "evidence")
        visit(page, "review")
        page.pdf(path=folder / "review.pdf", format="A4")


def for_the_readme():
    from PIL import Image

    file = PROJECT / "docs/images/dashboard.png"
    with dashboard(*DEMO) as address, chromium() as browser:
        page = browser.new_page(viewport={"width": 1200, "height": 1000}, color_scheme="light")
        page.goto(address)
        settle(page)
        card = page.locator(".card:has(.calendar)").bounding_box()
        page.set_viewport_size({"width": 1200, "height": round(card["y"] + card["height"]) + 19})
        page.screenshot(path=file)
    Image.open(file).convert("RGB").quantize(128, dither=Image.Dither.NONE).save(file, optimize=True)


if __name__ == "__main__":
    if sys.argv[1:] == ["--readme"]:
        for_the_readme()
    elif sys.argv[1:] and not sys.argv[1].startswith("-"):
        every_view(Path(sys.argv[1]), sys.argv[2:] or DEMO)
    else:
        sys.exit(__doc__)
