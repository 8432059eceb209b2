"""The admin's look."""

from typing import Any

SHADES = [
    *((50, 98, 0.014), (100, 95, 0.05), (200, 91, 0.09), (300, 85, 0.12), (400, 77, 0.13)),
    *((500, 68, 0.12), (600, 52, 0.09), (700, 46, 0.08), (800, 40, 0.07), (900, 35, 0.06)),
    (950, 27, 0.045),
]


def unfold_settings(prefix: str) -> dict[str, Any]:
    return {
        "SITE_TITLE": "Tagloom",
        "SITE_HEADER": "Tagloom",
        "SITE_SYMBOL": "sell",
        "SITE_URL": f"{prefix}/",
        "SHOW_HISTORY": False,
        "SITE_FAVICONS": [{"rel": "icon", "href": f"{prefix}/static/tagloom/icon.svg"}],
        "STYLES": [
            f"{prefix}/static/tagloom/css/{name}.css" for name in ("console", "charts", "progress")
        ],
        "COLORS": {
            "primary": {
                str(shade): f"oklch({lightness}% {chroma} 190)"
                for shade, lightness, chroma in SHADES
            }
        },
        "SIDEBAR": {"navigation": "tagloom.console.navigation.sidebar"},
    }
