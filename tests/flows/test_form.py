import pytest

from spinsweep import InputError, Study
from spinsweep.flows.form import StudyForm


def test_the_defaults_are_a_study():
    temperatures = {"start": 2.0, "stop": 2.6, "count": 8}
    expected = Study(lattice={"kind": "square", "sizes": [8, 16]}, temperatures=temperatures)
    assert StudyForm().study().identity == expected.identity


def test_more_settings_reach_any_key():
    form = StudyForm(model="potts", sizes="[6 12]", more_settings="model.q=3\n betas=[0.5, 1]\n\n")
    expected = Study(model={"kind": "potts", "q": 3}, lattice={"kind": "square", "sizes": [6, 12]}, betas=[0.5, 1])
    assert form.study().identity == expected.identity


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"sizes": "8, big"}, "lattice.sizes"),
        ({"sizes": ""}, "lattice.sizes"),
        ({"lowest_temperature": 0}, "temperatures"),
        ({"seed": 2**53}, "seed"),
        ({"more_settings": "sampling.sweps=3"}, "sweeps"),
    ],
)
def test_bad_input_is_named(fields, named):
    with pytest.raises(InputError, match=named):
        StudyForm(**fields).study()
