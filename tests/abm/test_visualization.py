"""The model in Mesa's own drawing and controls, which are rendered here without a browser."""

import copy
import pickle

import ipyvuetify
import matplotlib.pyplot as plt
import nbformat
import networkx as nx
import numpy as np
import pytest
import solara
from mesa.experimental.scenarios import Scenario
from mesa.visualization import Slider, SolaraViz, SpaceRenderer
from mesa.visualization.components import AgentPortrayalStyle
from nbclient import NotebookClient

import fmie


class Counting(fmie.Memory):
    pass


class Passing(fmie.MemoryNetwork):
    def __init__(self, scenario="priming", **options):
        super().__init__(scenario, **options)


class Fixed(fmie.MemoryNetwork):
    def __init__(self, rate=1):
        super().__init__({"meetings": {"rate": rate}})


def portray(memory):
    return AgentPortrayalStyle(color="red" if memory.name == "dog" else "blue", size=5000 * memory.need)


@pytest.fixture
def show():
    contexts = []

    def show_(model, **options):
        current = solara.reactive(model)
        contexts.append(
            solara.render(solara.AppLayout(children=[SolaraViz(current, **options)]), handle_error=False)[1]
        )
        return current, contexts[-1]

    yield show_
    for context in contexts:
        context.close()
    plt.close("all")


def press(context, label):
    context.find(ipyvuetify.Btn, children=[label]).widget.click()


def test_the_renderer_draws_each_memory_at_its_node_and_follows_a_cut(show):
    model = fmie.MemoryNetwork("priming")
    renderer = SpaceRenderer(model).setup_agents(portray).render()
    _, context = show(model, renderer=renderer)
    model.cut("dog", "barks")
    press(context, "Step")
    _, links, memories = renderer.canvas.collections
    assert len(links.get_segments()) == 26
    np.testing.assert_allclose(
        memories.get_offsets(), [renderer.space_drawer.pos[memory.index] for memory in model]
    )
    np.testing.assert_allclose(memories.get_sizes(), 5000 * model.need)


def test_the_altair_renderer_draws_it_too():
    renderer = SpaceRenderer(fmie.MemoryNetwork("priming"), "altair").setup_agents(portray)
    assert len(renderer.draw_agents().data) == 22


@pytest.mark.parametrize("kind", [fmie.MemoryNetwork, Passing])
def test_reset_goes_back_to_the_models_own_start(show, kind):
    graph = {"topology.source": nx.path_graph(["dog", "fur", "cat"]), "meetings.rate": 50}
    first = kind(fmie.load_scenario("voter", graph), memory_class=Counting, replicate=3, rng=7)
    model, context = show(first, renderer=SpaceRenderer(first).setup_agents(portray))
    press(context, "Step")
    press(context, "Reset")
    assert (type(model.value), model.value.time, type(model.value["dog"])) == (kind, 0, Counting)
    press(context, "Step")
    assert model.value is not first and model.value.meetings == first.meetings > 0
    np.testing.assert_array_equal(model.value.need, first.need)


@pytest.mark.parametrize("kind", [fmie.MemoryNetwork, Passing])
def test_inputs_named_by_dotted_keys_change_the_scenario(show, kind):
    inputs = {"meetings.rate": Slider("Rate", 5, 0, 9), "topology.source": "ring:5", "rng": 4}
    model, context = show(kind({"duration": 7}), model_params=inputs)
    context.find(ipyvuetify.Slider, label="Rate").widget.v_model = 8
    press(context, "Reset")
    settings = model.value.settings
    assert (settings.meetings.rate, settings.seed, settings.duration, len(model.value.memories)) == (
        8,
        4,
        7,
        5,
    )


def test_a_subclass_keeps_its_own_parameters_and_its_own_mesa_scenario(show):
    model, context = show(Fixed(), model_params={"rate": 3})
    press(context, "Reset")
    assert model.value.settings.meetings.rate == 3
    model.value.scenario = own = Scenario(rng=1)
    assert model.value.scenario is own


def test_a_loaded_or_copied_model_resets_too(show, tmp_path):
    first = fmie.MemoryNetwork({"topology": {"source": nx.path_graph(3)}})
    first.run_until(2)
    first.save(tmp_path / "model.npz")
    assert first.scenario and first.space
    for again in (
        fmie.MemoryNetwork.load(tmp_path / "model.npz"),
        copy.deepcopy(first),
        pickle.loads(pickle.dumps(first)),
    ):
        model, context = show(again)
        press(context, "Reset")
        assert (model.value.time, len(model.value.memories)) == (0, 3)


def test_the_space_finds_cells_by_name_and_follows_the_links():
    model = fmie.MemoryNetwork({"topology": {"source": nx.path_graph([2, 0, 1])}})
    space = model.space
    assert space["2"].neighborhood.cells == [space["0"]]
    model.cut(2, 0)
    model.link(2, 1, 3.0)
    assert model.grid is space and space["2"].agents == [model[2]]
    assert space["2"].neighborhood.cells == [space["1"]]
    named = nx.relabel_nodes(space.G, dict(space.G.nodes("name")))
    assert {frozenset(ends): weight for *ends, weight in named.edges(data="weight")} == {
        frozenset("01"): 1,
        frozenset("21"): 3,
    }


def test_the_space_follows_a_link_that_has_calls_one_way_only():
    model = fmie.MemoryNetwork({"meetings": {"matrix": [[0, 0], [2, 0]]}})
    assert model.space.G.size() == 1
    model.cut("0", "1")
    assert model.space.G.size() == 0


def test_it_shows_in_a_notebook(tmp_path):
    code = """
import fmie
from mesa.visualization import SolaraViz, SpaceRenderer
from mesa.visualization.components import AgentPortrayalStyle
model = fmie.MemoryNetwork("priming")
SolaraViz(model, SpaceRenderer(model).setup_agents(lambda memory: AgentPortrayalStyle(size=9)).render())
"""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    widgets = notebook.metadata.widgets["application/vnd.jupyter.widget-state+json"]["state"].values()
    assert "ImageModel" in {widget["model_name"] for widget in widgets}
    assert any(widget["state"].get("children") == ["Reset"] for widget in widgets)
