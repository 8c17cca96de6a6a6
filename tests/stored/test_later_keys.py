"""A key that a later release adds changes nothing, until a study uses it."""

from dataclasses import field, fields, make_dataclass, replace

import pydantic
import pytest
from stored import pins

import spinsweep
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.numerics.random_streams import RandomStream
from spinsweep.study.plan import make_plan

STUDY = spinsweep.Study(**pins.PLANNED["custom"], disorder={"bonds": "bimodal"})


def with_new_key(section, **given):
    grown = pydantic.create_model("Grown", __base__=type(section), novelty=(float, 0.0))
    return grown.model_construct(**dict(section), **given)


def with_new_field(values, **given):
    grown = make_dataclass("Grown", [("novelty", float, field(default=0.0))], bases=(type(values),), frozen=True)
    return grown(**{each.name: getattr(values, each.name) for each in fields(values)}, **given)


@pytest.mark.parametrize("name", ["model", "disorder", "sampling", "measure"])
def test_the_identity_of_a_study(name):
    unused, used = (with_new_key(getattr(STUDY, name), **given) for given in ({}, {"novelty": 1.0}))
    assert STUDY.model_copy(update={name: unused}).identity == STUDY.identity
    assert STUDY.model_copy(update={name: used}).identity != STUDY.identity


@pytest.mark.parametrize("name", ["model", "disorder", "sampling"])
def test_the_identity_and_the_random_numbers_of_a_job(name):
    (job,) = make_plan(STUDY).jobs
    unused, used = (
        replace(job, point=replace(job.point, **{name: with_new_field(getattr(job.point, name), **given)}))
        for given in ({}, {"novelty": 1.0})
    )
    assert used.identity != job.identity == unused.identity
    assert Chains.of(unused).key(RandomStream.SWEEP) == Chains.of(job).key(RandomStream.SWEEP)
