"""The widgets' colours, fonts and shapes, in the form that pygame_gui reads."""

from typing import Any

from lifemusic.graphics import palette
from lifemusic.window.screen import Screen

TEXT_SIZE = 13
_CLEAR = "#00000000"


def _hex(colour: palette.Colour) -> str:
    return "#{:02x}{:02x}{:02x}".format(*colour)


def look(screen: Screen) -> dict[str, Any]:
    def points(**sizes: int) -> dict[str, str]:
        return {key: str(screen.px(size)) for key, size in sizes.items()}

    def colours(**named: palette.Colour) -> dict[str, str]:
        return {key: _hex(colour) for key, colour in named.items()}

    font = {"name": "noto_sans", "size": str(screen.px(TEXT_SIZE))}
    flat = points(border_width=0, shadow_width=0, text_horiz_alignment_padding=0)
    round_ = flat | points(shape_corner_radius=5) | {"shape": "rounded_rectangle"}
    left = {"text_horiz_alignment": "left"} | points(text_horiz_alignment_padding=8)
    states = ("normal", "hovered", "selected", "active")
    return {
        "defaults": {
            "colours": colours(
                normal_bg=palette.CONTROL,
                hovered_bg=palette.HOVER,
                disabled_bg=palette.STRIP,
                selected_bg=palette.CHOSEN,
                active_bg=palette.CHOSEN,
                dark_bg=palette.GROUND,
                normal_border=palette.LINE,
                disabled_text=palette.FAINT,
                **{f"{state}_text": palette.TEXT for state in states},
            )
        },
        "button": {"font": font, "misc": round_},
        "text_entry_line": {
            "font": font,
            "misc": round_ | points(border_width=1, text_horiz_alignment_padding=6),
        },
        "horizontal_slider": {
            "colours": {"dark_bg": _CLEAR},
            "misc": flat | points(sliding_button_width=14) | {"enable_arrow_buttons": "0"},
        },
        "horizontal_slider.#sliding_button": {
            "colours": colours(
                normal_bg=palette.QUIET, hovered_bg=palette.TEXT, active_bg=palette.TEXT
            ),
            "misc": flat | {"shape": "ellipse"},
        },
        "selection_list": {"misc": round_ | points(list_item_height=24)},
        "selection_list.@selection_list_item": {
            "colours": colours(normal_bg=palette.GROUND),
            "misc": flat | left | {"shape": "rectangle"},
        },
        "selection_list.vertical_scroll_bar": {"misc": flat | {"enable_arrow_buttons": "0"}},
    }
