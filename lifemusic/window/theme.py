"""Our look, as a pygame_gui theme."""

from typing import Any

from lifemusic import look
from lifemusic.window.screen import Screen

TEXT_SIZE = 13
_CLEAR = "#00000000"


def _hex(colour: look.Colour) -> str:
    return "#{:02x}{:02x}{:02x}".format(*colour)


def theme(screen: Screen) -> dict[str, Any]:
    def points(**sizes: int) -> dict[str, str]:
        return {key: str(screen.px(size)) for key, size in sizes.items()}

    def colours(**named: look.Colour) -> dict[str, str]:
        return {key: _hex(colour) for key, colour in named.items()}

    font = {"name": "noto_sans", "size": str(screen.px(TEXT_SIZE))}
    flat = points(border_width=0, shadow_width=0, text_horiz_alignment_padding=0)
    round_ = flat | points(shape_corner_radius=5) | {"shape": "rounded_rectangle"}
    left = {"text_horiz_alignment": "left"} | points(text_horiz_alignment_padding=8)
    states = ("normal", "hovered", "selected", "active")
    return {
        "defaults": {
            "colours": colours(
                normal_bg=look.CONTROL,
                hovered_bg=look.HOVER,
                disabled_bg=look.STRIP,
                selected_bg=look.CHOSEN,
                active_bg=look.CHOSEN,
                dark_bg=look.GROUND,
                normal_border=look.LINE,
                disabled_text=look.FAINT,
                **{f"{state}_text": look.TEXT for state in states},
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
            "colours": colours(normal_bg=look.QUIET, hovered_bg=look.TEXT, active_bg=look.TEXT),
            "misc": flat | {"shape": "ellipse"},
        },
        "selection_list": {"misc": round_ | points(list_item_height=24)},
        "selection_list.@selection_list_item": {
            "colours": colours(normal_bg=look.GROUND),
            "misc": flat | left | {"shape": "rectangle"},
        },
        "selection_list.vertical_scroll_bar": {"misc": flat | {"enable_arrow_buttons": "0"}},
    }
