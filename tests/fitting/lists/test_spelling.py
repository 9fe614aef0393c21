import pytest

from fmie import InputError
from fmie.fitting.lists.spelling import Speller

NAMES = ["DOG", "polar bear", "pony", "wolf", "fox", "grapes", "glass", "glasses", "bas", "car"]


@pytest.mark.parametrize(
    ("typed", "word", "change"),
    [
        ("dog", "DOG", "case or spaces"),
        ("Polar-Bear", "polar bear", "case or spaces"),
        ("polarbears", "polar bear", "plural"),
        ("ponies", "pony", "plural"),
        ("wolves", "wolf", "plural"),
        ("foxes", "fox", "plural"),
        ("grape", "grapes", "plural"),
        ("glasses", "glasses", ""),
        ("bass", "bass", ""),
        ("cares", "cares", ""),
        ("dgo", "dgo", ""),
        ("Doggy", "DOG", "your spellings"),
        ("um", "", "dropped by your spellings"),
    ],
)
def test_only_form_plurals_and_the_users_table_change_a_word(typed, word, change):
    speller = Speller({typed: 1}, NAMES, [("doggy", "dogs"), ("um", "")], plurals=True)
    assert speller.table({typed: 1}).iloc[0].tolist() == [typed, word, change, word in NAMES, 1]


def test_words_outside_the_graph_take_their_commonest_form():
    typed = {"octopu": 1, "octopus": 9, "Emus": 1, "emu": 2}
    assert list(map(Speller(typed, [], [], plurals=True).name, typed)) == ["octopus", "octopus", "emu", "emu"]
    assert Speller(typed, [], [], plurals=False).name("emus") == "Emus"


def test_a_spelling_has_one_correction():
    with pytest.raises(InputError, match="both 'cat' and 'car'"):
        Speller({}, [], [("ca", "cat"), ("Ca", "car")], plurals=True)
