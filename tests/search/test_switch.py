import pytest

from counsel.core.errors import CounselError
from counsel.core.settings import load_settings
from counsel.search.semantic_switch import save_model

ODD_FOLDER = '/models/Zoë\'s "best"\\one'


@pytest.mark.parametrize(
    "settings",
    [
        "days = 9",
        "# mine\r\ndays = 9\r\n[prices.x]\r\ninput = 1\r\noutput = 2\r\n",
        "# About x\n[prices.x]\ninput = 1\noutput = 2\n",
    ],
)
def test_on_and_off_leave_the_settings_as_they_were(world, settings):
    world.settings(settings)
    save_model(ODD_FOLDER)
    assert load_settings().semantic_model == ODD_FOLDER
    save_model("")
    assert (world.state / "config.toml").read_bytes() == settings.encode()


def test_a_setting_that_is_spelled_otherwise_is_changed_in_place(world):
    world.settings("days = 9\n'Semantic-Model' = 'a/b' # small\n")
    save_model(ODD_FOLDER)
    assert load_settings().semantic_model == ODD_FOLDER
    assert (world.state / "config.toml").read_text().splitlines()[1].endswith("# small")


def test_a_broken_file_is_left_alone(world):
    world.settings("days = \n")
    with pytest.raises(CounselError, match="not valid TOML"):
        save_model("a/b")
    assert (world.state / "config.toml").read_text() == "days = \n"
