import pickle
from dataclasses import FrozenInstanceError, dataclass, field, replace
from functools import cached_property
from itertools import product

import pytest

from skillsmith.frozen import Frozen


def note_class(*bases):
    class Note(*bases):
        text: str
        tags: list = field(default_factory=list, hash=False)
        line: int = field(default=1, compare=False, repr=False)

    return Note


class Word(Frozen):
    text: str = ""

    @cached_property
    def letters(self):
        return list(self.text)


class Name(Word):
    pass


def test_it_compares_hashes_and_prints_as_a_frozen_dataclass_does():
    ours, theirs = note_class(Frozen), dataclass(frozen=True)(note_class())
    samples = [("a",), ("b",), ("a", ["x"]), ("a", [], 2)]
    for one, other in product(samples, repeat=2):
        assert (ours(*one) == ours(*other)) == (theirs(*one) == theirs(*other))
        assert (hash(ours(*one)), repr(ours(*one))) == (hash(theirs(*one)), repr(theirs(*one)))
    assert Word("a") != Name("a")


def test_nothing_can_be_set_or_deleted():
    word = Word()
    for change in (lambda: setattr(word, "text", "b"), lambda: setattr(word, "other", "b")):
        with pytest.raises(FrozenInstanceError):
            change()
    with pytest.raises(FrozenInstanceError):
        del word.text
    assert vars(word) == {"text": ""}


def test_a_cached_property_is_no_part_of_the_value():
    word = Word("ab")
    assert word.letters is word.letters
    assert word == Word("ab") == pickle.loads(pickle.dumps(word))
    assert replace(word, text="c").letters == ["c"]
