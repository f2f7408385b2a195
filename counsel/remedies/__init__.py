"""Each kind of remedy, and planning, applying and undoing one."""
