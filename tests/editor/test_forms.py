"""Opening a node's dialog and applying it unchanged must change nothing."""

import pytest

import pondera
from pondera.editor.forms import FORMS
from pondera.editor.forms.base import Place, Slot
from pondera.examples import names


@pytest.mark.parametrize("example", names())
def test_each_form_gives_back_the_relation_that_it_was_given(example):
    model = pondera.example(example)
    for node in pondera.example(example):
        slot = Slot(Place(model.family(node.name), FORMS, print), node.relation)
        model.set_relation(node.name, slot.form.relation())
        assert model[node.name] == node
