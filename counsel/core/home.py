"""Where counsel's own folder is. It imports little, since a status bar asks often."""

import os


def own_folder() -> str:
    if home := os.environ.get("COUNSEL_HOME"):
        return os.path.expanduser(home)
    from platformdirs import user_data_dir

    return user_data_dir("counsel", appauthor=False)
