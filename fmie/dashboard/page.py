"""The page: Mesa's controller and inputs round a board, and a drawing that the browser updates in place."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import solara
from mesa.visualization import Slider
from mesa.visualization.solara_viz import ModelController, UserInputs
from mesa.visualization.utils import force_update, update_counter

from fmie.dashboard.board import Board
from fmie.dashboard.choices import SPEEDS, Choices, choices_of, chosen_value
from fmie.dashboard.neighbourhood import suggestions
from fmie.dashboard.picture import frame_of, scene_of
from fmie.dashboard.settings import Settings
from fmie.plots.drawing import style
from fmie.support.errors import InputError

PAUSE_BETWEEN_STEPS = 80
"""In milliseconds."""
_COLOURS = {"ink": style.INK, "muted": style.MUTED, "faint": style.FAINT, "accent": style.BASELINE}
_COLOURS |= {"added": style.THEORY, "alert": style.NETWORK}
_STYLE = f".fmie {{ {' '.join(f'--{name}: {colour};' for name, colour in _COLOURS.items())} }}\n"
_STYLE += Path(__file__).with_name("page.css").read_text(encoding="utf-8")
_ACTIONS = ("use", "show", "watch", "unwatch", "toggle_link", "colour_by")


@solara.component
def Dashboard(settings: Settings) -> None:
    """The whole page, with a board of its own."""
    board = solara.use_reactive(solara.use_memo(lambda: Board(settings), [settings]))
    # Mesa's Reset makes a new board from these.
    restart = solara.use_memo(lambda: {"start": board.value}, [board.value])
    download = solara.use_memo(lambda: board.value.to_toml, [board.value])
    pause, one, no = (
        solara.use_reactive(PAUSE_BETWEEN_STEPS),
        solara.use_reactive(1),
        solara.use_reactive(False),
    )
    name = settings.opened.name

    solara.Title(f"{name} · fmie")
    solara.Style(_STYLE)
    with solara.Div(classes=["fmie"]):
        with solara.Div(classes=["fmie-bar"]):
            solara.Text(name, classes=["fmie-name"])
            with solara.Div(classes=["fmie-controller"]):
                ModelController(
                    board, model_parameters=restart, play_interval=pause, render_interval=one, use_threads=no
                )
        Stage(board.value)
        with solara.Div(classes=["fmie-settings"]):
            Controls(board.value)
            with solara.FileDownload(download, f"{name}-session.toml", mime_type="application/toml"):
                solara.Button("Download scenario", icon_name="mdi-download", outlined=True, color="primary")
            solara.Text("fmie run replays the file to the same numbers.", classes=["fmie-note"])


@solara.component
def Stage(board: Board) -> None:
    """The graph in both conditions, the curves, and the box in which names are typed."""
    update_counter.get()
    typed, set_typed = solara.use_state("")
    topology = board.session.settings.topology
    offered = solara.use_memo(lambda: json.dumps([typed, suggestions(topology, typed)]), [typed])

    def act(message: list[str]) -> None:
        action, *names = message
        if action in _ACTIONS:
            getattr(board, action)(*names)
            force_update()

    with board.lock:
        scene = solara.use_memo(lambda: json.dumps(scene_of(board)), [id(board), board.centre])
        try:
            frame = json.dumps(frame_of(board))
        except InputError as error:
            solara.Error(str(error))
            return
    # As text, since Vue would otherwise set a watch on each of their values.
    _Drawing(scene_json=scene, frame_json=frame, offered_json=offered, event_act=act, event_suggest=set_typed)


@solara.component
def Controls(board: Board) -> None:
    """The settings. They are drawn again only when one has changed, and afresh when one was refused."""
    update_counter.get()
    refusals, set_refusals = solara.use_state(0)
    problem, set_problem = solara.use_state("")

    def change(key: str, value: Any) -> None:
        if key == "speed":
            board.speed = SPEEDS[value]
        elif key == "rate":
            board.set_rate(value)
        else:
            board.change(key, chosen_value(board.session.settings, key, value))
        refused = key != "speed" and board.refused
        set_refusals(lambda count: count + refused)
        set_problem(board.notice if refused else "")
        force_update()

    with board.lock:
        choices = choices_of(board)
    handler = solara.use_memo(lambda: change, [board])
    with solara.Div():
        _Inputs(choices, handler).key(f"inputs {refusals}")
        # On a phone, the line above the graph is out of sight from here.
        solara.Text(problem if problem == board.notice else "", classes=["fmie-problem"])


@solara.component
def _Inputs(choices: Choices, change: Callable[[str, Any], None]) -> None:
    def select(label: str, key: str) -> dict[str, Any]:
        value, values = choices.lists[key]
        return {key: {"type": "Select", "label": label, "value": value, "values": list(values)}}

    def slide(place: int) -> None:
        if choices.rates[place] != choices.rate:  # or the slider only followed the scenario
            change("rate", choices.rates[place])

    solara.Text("From now on", classes=["fmie-heading"])
    UserInputs(select("Speed", "speed"), on_change=change)
    solara.SliderInt(
        f"{choices.rate_label}: {choices.rate:g}",
        choices.rates.index(choices.rate),
        max=len(choices.rates) - 1,
        on_value=slide,
        thumb_label=False,
    )
    solara.Text("From the start", classes=["fmie-heading"])
    coupling = Slider(f"Coupling: {choices.coupling:g}", choices.coupling, 0, 1, 0.05, dtype=float)
    UserInputs(
        select("Preset", "preset")
        | select("Rule", "meetings.rule")
        | select("Prior", "memory.prior")
        | {"meetings.coupling": coupling},
        on_change=change,
    )


@solara.component_vue("stage.vue")
def _Drawing(
    scene_json: str,
    frame_json: str,
    offered_json: str,
    event_act: Callable[[list[str]], None],
    event_suggest: Callable[[str], None],
) -> None:
    pass
