"""What must hold for everything in the registry."""

import click
import numpy as np
import pytest

import wekaclust
from tests.support import IRIS, ROOT, masked, report
from wekaclust.cli.man_pages import man_pages
from wekaclust.cli.run import command
from wekaclust.scheme import registry
from wekaclust.scheme.base import options_of, parse_scheme

CLUSTERERS = list(registry.SCHEMES[registry.CLUSTERER])


@pytest.mark.parametrize("name", registry.KINDS)
def test_options_survive_printing_and_parsing(name):
    switches = [option.flag for option in options_of(registry.load(name)).values() if not option.placeholder]
    for words in ([name], *([name, switch] for switch in switches)):
        scheme = parse_scheme(words, registry.KINDS[name])
        assert str(parse_scheme(str(scheme), registry.KINDS[name])) == str(scheme)


@pytest.mark.parametrize("name", registry.KINDS)
def test_help_explains_every_option(name):
    text = report(name, "--help")
    assert name in text
    for option in options_of(registry.load(name)).values():
        assert f"\n  {option.flag} " in text or f"\n  {option.flag}\n" in text
        assert option.summary.endswith(".")
    assert registry.short_name(name) in report("schemes")


@pytest.mark.parametrize("name", CLUSTERERS)
def test_no_flag_clashes_with_the_commands(name):
    flags = {option.flag for option in options_of(registry.load(name)).values()}
    assert flags.isdisjoint([*command.flags(click.Context(command)), "-h"])


@pytest.mark.parametrize("name", CLUSTERERS)
def test_a_run_repeats_and_leaves_its_data_alone(name):
    data = wekaclust.read(IRIS).take(np.arange(0, 150, 4)).without([4])
    before = data.values.copy()
    first, second = (wekaclust.run(name, data) for _ in range(2))
    assert masked(wekaclust.render(first)) == masked(wekaclust.render(second))
    assert np.array_equal(data.values, before)
    assert np.array_equal(first.model.assign(data), first.model.assign(data))


def test_the_man_pages_are_current():
    """If not, run `python -m wekaclust.cli.man_pages man`."""
    assert {page.name: page.read_bytes().decode() for page in (ROOT / "man").iterdir()} == man_pages()
