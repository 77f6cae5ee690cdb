"""One theme, in light and dark. Its fonts ship with Streamlit, so nothing loads from elsewhere."""

from typing import Any

THEME: dict[str, Any] = {
    "theme.baseFontSize": 15,
    "theme.headingFontSizes": ["1.9rem", "1.4rem", "1.15rem", "1rem", "1rem", "1rem"],
    "theme.showWidgetBorder": True,
    "theme.light.primaryColor": "#00689E",
    "theme.light.backgroundColor": "#FFFFFF",
    "theme.light.secondaryBackgroundColor": "#F1F5F8",
    "theme.light.textColor": "#14232E",
    "theme.light.borderColor": "#D3DDE4",
    "theme.dark.primaryColor": "#2389C4",
    "theme.dark.backgroundColor": "#0C161E",
    "theme.dark.secondaryBackgroundColor": "#172631",
    "theme.dark.textColor": "#E4EDF3",
    "theme.dark.borderColor": "#2D4150",
}
