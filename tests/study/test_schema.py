import json
import pickle
from importlib import resources

import jsonschema
import numpy as np
import pytest
import yaml
from studies import BASE, graph_study, make_study

from spinsweep.errors import InputError
from spinsweep.study import Study
from spinsweep.study.editor_schema import editor_schema
from spinsweep.study.examples import example_path, list_examples

FULL = {
    "model": {"kind": "xy", "coupling": [1, -0.5]},
    "lattice": {
        "kind": "custom",
        "cell": {"vectors": [[1, 0], [0, 2]], "bonds": [[0, 0, [1, 0]], {"from": 0, "to": 0, "offset": [0, 1]}]},
        "sizes": [4, [4, 6], {"size": 8, "betas": [0, 1], "sampling": {"target_error": "off", "anneal_from": "off"}}],
        "boundary": ["periodic", "open"],
    },
    "temperatures": "auto",
    "scan": {"model.field": {"start": 0, "stop": 1, "count": 3}, "model.coupling": [[1, 0], [1, 0.5]]},
    "sampling": {"target_error": {"helicity": 0.01}, "anneal_from": 5},
    "measure": {"order": [["1/2", 0]]},
    "schedule": {"interval": "6h", "time_limit": 60},
}


def test_the_resolved_study_survives_json_and_pickle():
    study = Study(**FULL)
    again = Study.from_resolved(json.loads(json.dumps(study.resolved(), allow_nan=False)), None)
    assert again == study == pickle.loads(pickle.dumps(study)) == Study(**study.model_dump())
    assert again.identity == study.identity


def test_python_values():
    study = make_study(lattice={"kind": "square", "sizes": range(8, 17, 8)}, temperatures=np.linspace(2, 2.5, 2))
    assert study.identity == make_study(seed=np.int64(0)).identity == Study(**dict(study)).identity


def test_identity_is_kept_between_releases():
    """It names archives and checkpoints."""
    assert make_study().identity[:16] == "2a794ff24d0db0c5"


def test_identity_leaves_out_what_changes_no_result():
    spelt_out = {"update": "heat_bath", "sweeps": 10_000, "tempering_every": "off"}
    same = make_study(name="x", schedule={"interval": 5}, sampling=spelt_out, measure={"structure_factor": True})
    assert same.identity == make_study().identity


def test_identity_covers_every_other_key():
    changes = [
        {},
        {"seed": 1},
        {"temperatures": [2.0, 2.6]},
        {"temperatures": "auto"},
        {"scan": {"model.field": [0, 1]}},
        *({"model": {key: value}} for key, value in [("kind", "xy"), ("coupling", 2), ("field", 1)]),
        *({"model": {"kind": "potts", "q": q}} for q in (3, 4)),
        *({"lattice": BASE["lattice"] | new} for new in ({"kind": "kagome"}, {"sizes": [16, 8]}, {"boundary": "open"})),
        *({"disorder": {"bonds": "bimodal", **new}} for new in ({}, {"p": 0.1}, {"samples": 2}, {"vacancies": 0.1})),
        *({"sampling": {key: 20}} for key in ("warmup", "sweeps", "measure_every", "replicas", "anneal_from")),
        *({"measure": new} for new in ({"order": "staggered"}, {"structure_factor": 0}, {"structure_factor_every": 5})),
    ]
    assert len({make_study(**change).identity for change in changes}) == len(changes)


def test_a_graph_counts_by_its_content(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    study = graph_study(tmp_path, [(0, 1, 1), (1, 2, 2)])
    identity = study.identity
    assert graph_study(tmp_path / "elsewhere", [(0, 1, 1.0), (1, 2, 2.0)]).identity == identity
    assert graph_study(tmp_path, [(0, 1, 1), (1, 2, 3)]).identity != identity
    (tmp_path / "edges.txt").unlink()
    assert Study.from_resolved(study.resolved(), study.load_graph()).identity == identity


@pytest.mark.parametrize(
    ("name", "safe"),
    [
        ("../../etc", "etc"),
        ("été 1/2", "été-1-2"),
        ("C:\\x", "C-x"),
        ("..", "study"),
        ("nul", "_nul"),
        ("é" * 99, "é" * 40),
    ],
)
def test_safe_name(name, safe):
    assert make_study(name=name).safe_name == safe


@pytest.mark.parametrize(
    ("text", "seconds"), [(90, 90), ("90s", 90), ("1h30m", 5400), ("2 Days", 172_800), ("1.5h", 5400)]
)
def test_durations(text, seconds):
    assert make_study(schedule={"interval": text}).schedule.interval == seconds


def test_cron_and_timezone():
    schedule = make_study(schedule={"cron": "@daily", "timezone": "america/new york", "each_run": "Extend"}).schedule
    assert (schedule.cron, schedule.timezone, schedule.each_run) == ("0 0 * * *", "America/New_York", "extend")


@pytest.mark.parametrize(
    ("schedule", "words"),
    [
        ({"cron": "61 * * * *"}, "schedule.cron: .*minute"),
        ({"cron": "nightly"}, "5 fields"),
        ({"cron": "0 2 * * *", "interval": 5}, "both cron and interval"),
        ({"each_run": "extend"}, "when to run"),
        *(({"interval": text}, "not a duration") for text in ("1:30", "5 ms", "1 month")),
        ({"interval": 0}, "not positive"),
        ({"interval": 1, "timezone": "Europe/Berln"}, "did you mean Europe/Berlin"),
    ],
)
def test_bad_schedules(schedule, words):
    with pytest.raises(InputError, match=words):
        make_study(schedule=schedule)


def test_the_published_schema_is_current():
    published = json.loads(resources.files("spinsweep.data").joinpath("study.schema.json").read_text("utf-8"))
    assert published == editor_schema(), "run: python -m spinsweep.study.editor_schema > data/study.schema.json"


def test_the_schema_judges_like_the_reader():
    schema = editor_schema()
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    examples = [yaml.safe_load(example_path(name).read_text("utf-8")) for name in list_examples()]
    for values in (FULL, Study(**FULL).resolved(), Study(**FULL).model_dump(mode="json"), *examples):
        validator.validate(values)
    for wrong in ({"sampling": {"sweps": 1}}, {"model": {"kind": "isin"}}, {"model": {"q": 129}}, {"seed": 2**53}):
        assert not validator.is_valid(BASE | wrong)


def test_the_schema_suits_prefects_form():
    """The form runs the wrong values of a discriminated union, and sends every default that it shows."""
    schema = Study.model_json_schema()
    assert "discriminator" not in json.dumps(schema)
    defaults = {
        name.lower(): {key: field["default"] for key, field in schema["$defs"][f"{name}Section"]["properties"].items()}
        for name in ("Model", "Disorder", "Sampling", "Measure")
    }
    assert make_study(**defaults, betas=None, graph=None, scan={}).identity == make_study().identity
