"""Reading commands, errors and paths, and matching calls. The hook imports these."""
